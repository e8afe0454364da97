"""Which tests are in the quick tier, which share a worker, and which go first. It all follows from what they use."""

import os
from collections import Counter
from importlib.util import find_spec

import pytest

from babyagi_loop.models.hardware import cores

# Each of these is the name of a fixture, of a marker, or a parameter that makes a fixture ask for a service.
DOCKER = {"docker", "docker_engine", "engine"}
COSTLY = {*DOCKER, "browser", "cli", "machine", "postgres", "real_model", "tiny_model", "transformers"}
# One worker takes all that needs the same engine, download or conversion, so that no other waits for it.
GROUPS = {"docker-and-default-model": {*DOCKER, "real_model"}, "small-models": {"tiny_model", "transformers"}}
# Past this, the first group alone takes longer than the rest.
MOST_WORKERS = 4


def uses(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    services = {value for value in parameters if isinstance(value, str) and value in ("docker", "postgres")}
    return {*item.fixturenames, *(mark.name for mark in item.iter_markers()), *services}


def is_slow(item):
    return not item.get_closest_marker("quick") and bool(uses(item) & {"slow", *COSTLY})


def group_of(item):
    """Returns a name that the tests of one worker share: by default their file's, for the sake of its fixtures."""
    return next((name for name, needs in GROUPS.items() if uses(item) & needs), item.nodeid.partition("::")[0])


def rough_seconds(item):
    return 5 if uses(item) & {"slow", *COSTLY} else 0.5 if "make_agent" in item.fixturenames else 0.02


def threads_each():
    """Returns a worker's share of the cores. llama.cpp crawls when its threads have to share theirs."""
    return max(1, cores() // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="leave out slow tests, and all that need a service or a model"
    )


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """One file, or output that is to be seen, is better served without workers."""
    paths = {argument.partition("::")[0] for argument in config.args}
    if config.getoption("capture") == "no" or (len(paths) == 1 and paths.pop().endswith(".py")):
        return 0
    processors = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else cores()
    # Slow tests spend a fifth of their time waiting, which one more worker fills.
    return min(MOST_WORKERS, processors + (not config.getoption("quick")))


# Before pytest's own, so that `-m slow` sees the markers that are added here.
@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if is_slow(item):
            item.add_marker("slow")
        if item.get_closest_marker("transformers") and not find_spec("transformers"):
            item.add_marker(pytest.mark.skip(reason="needs the transformers extra"))
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
        items[:] = [item for item in items if not is_slow(item)]
    yield
    if hasattr(config, "workerinput"):
        seconds = Counter()
        for item in items:
            seconds[group_of(item)] += rough_seconds(item)
        items.sort(key=lambda item: (group_of(item) not in GROUPS, -seconds[group_of(item)], group_of(item)))
