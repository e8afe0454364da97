"""A run's budgets, on a clock that the test sets."""

from types import SimpleNamespace

import pytest

from babyagi_loop.active import budget
from babyagi_loop.active.budget import Budget, OutOfBudget
from babyagi_loop.models.protocol import Reply
from babyagi_loop.records import Usage


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_a_wait_for_the_user_uses_no_time(clock):
    limits = Budget(Usage(seconds=500), seconds=10, tokens=50)
    clock.now += 6
    with limits.not_counting():
        clock.now += 3600
    limits.check_time()
    assert limits.usage.seconds == 506
    clock.now += 5
    with pytest.raises(OutOfBudget, match="10 s"):
        limits.check_time()


def test_a_resumed_run_gets_new_tokens_and_keeps_its_totals(clock):
    limits = Budget(Usage(model_calls=3, prompt_tokens=900, completion_tokens=100), seconds=10, tokens=50)
    limits.spend(
        [Reply("a", prompt_tokens=20, completion_tokens=4), Reply("b", prompt_tokens=20, completion_tokens=5)], 2
    )
    limits.check_tokens()
    assert limits.usage == Usage(model_calls=5, prompt_tokens=940, completion_tokens=109, model_seconds=2)
    limits.spend([Reply("c", prompt_tokens=0, completion_tokens=1)], 1)
    with pytest.raises(OutOfBudget, match="50 tokens"):
        limits.check_tokens()
