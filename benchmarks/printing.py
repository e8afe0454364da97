"""The command that prints a set of generated tasks."""

import argparse
import json
from collections.abc import Callable, Collection, Iterable


def print_tasks(module: str, description: str, names: Collection[str], build: Callable[[str, int], Iterable]) -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
    parser.add_argument("name", choices=names)
    parser.add_argument("--seed", type=int, default=0, help="another seed keeps the objectives and changes the data")
    arguments = parser.parse_args()
    for task in build(arguments.name, arguments.seed):
        print(json.dumps(task))
