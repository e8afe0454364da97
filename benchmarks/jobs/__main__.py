"""Print one half of the jobs as JSON lines."""

from benchmarks.jobs import NAMES, build
from benchmarks.printing import print_tasks

if __name__ == "__main__":
    print_tasks("benchmarks.jobs", __doc__, NAMES, build)
