"""Print one half of the jobs as JSON lines."""

import argparse
import json

from benchmarks.jobs import NAMES, build


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.jobs", description=__doc__)
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("--seed", type=int, default=0, help="another seed keeps the objectives and changes the data")
    arguments = parser.parse_args()
    for task in build(arguments.name, arguments.seed):
        print(json.dumps(task))


if __name__ == "__main__":
    main()
