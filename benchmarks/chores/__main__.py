"""Print one set of the chores as JSON lines."""

from benchmarks.chores import NAMES, build
from benchmarks.printing import print_tasks

if __name__ == "__main__":
    print_tasks("benchmarks.chores", __doc__, NAMES, build)
