"""Short, seeded versions of the benchmarks of the daemon and the workers."""

import pytest

from benchmarks.services import failover, hardship, kills, scale, throughput, ticks

pytestmark = pytest.mark.slow


def test_kills_lose_and_double_nothing(tmp_path):
    assert kills.measure(tmp_path, kills=4, seed=0)["faults"] == []


def test_ticks_leak_nothing(tmp_path):
    figures = ticks.measure(tmp_path, ticks=20, idle_seconds=0)
    assert figures["faults"] == [] and figures["replays"] >= 20
    for process in "daemon", "child":
        first, last = figures["samples"][2][process], figures["samples"][-1][process]
        assert last["MB"] < first["MB"] + 5 and last["descriptors"] <= first["descriptors"] + 6


def test_a_long_past_is_listed(tmp_path):
    assert scale.measure(tmp_path, schedules=50, runs=2000, repeats=1, idle_seconds=0)["faults"] == []


def test_hardship_ends_in_a_message_or_a_recovery(tmp_path):
    assert hardship.measure(tmp_path)["faults"] == []


def test_workers_share_a_queue(tmp_path):
    assert throughput.measure(tmp_path, runs=4, latency=0, teams=(2,))["faults"] == []


def test_a_kill_a_freeze_and_a_database_crash_lose_and_double_nothing(tmp_path):
    assert failover.measure(tmp_path, blows=2, seed=0)["faults"] == []
