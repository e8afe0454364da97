"""Which run `undo` means, how much undo data is kept, and what `show` says after a kill."""

import os

import pytest

from babyagi_loop import UsageError
from babyagi_loop.runs.transitions import OwnerTransitions, Transitions
from babyagi_loop.workspace.transaction import Transaction

WRITE = 'write_text("a.txt", "new")'


class Killed(BaseException):
    pass


def killed_at(owner, method, act):
    """Leaves the database and the journal as a kill just before `method` would."""

    def die(*_, **__):
        raise Killed

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(owner, method, die)
        act()


def test_bare_undo_means_this_workspace_and_any_only_where_nothing_has_run(make_agent, work, tmp_path, monkeypatch):
    other, unused = tmp_path / "other", tmp_path / "unused"
    for folder in (other, unused, work / "below"):
        folder.mkdir()
    agent = make_agent(workspace=None)
    mine, theirs = (agent.try_script(WRITE, workspace=folder).run for folder in (work, other))
    monkeypatch.chdir(work / "below")
    assert agent.undo().run == mine
    with pytest.raises(UsageError, match="nothing to undo in"):
        agent.undo()
    assert not (work / "a.txt").exists() and (other / "a.txt").exists()
    monkeypatch.chdir(unused)
    assert agent.undo().run == theirs


def test_undo_data_past_its_size_goes_without_a_daemon(make_agent, work):
    agent, runs = make_agent(undo_mb=1), []
    for name in "abc":
        (work / name).write_bytes(os.urandom(400_000))
        runs.append(agent.try_script(f"import os; os.remove({name!r})").run)
    with pytest.raises(UsageError, match="pruned"):
        agent.undo(runs[0])
    agent.undo(runs[1])
    assert os.listdir(work) == ["b"]


@pytest.mark.parametrize("moment", [(Transaction, "finish"), (OwnerTransitions, "finish")])
@pytest.mark.parametrize(("then", "ends"), [("resume", ("done", True)), ("cancel", ("cancelled", False))])
def test_a_run_killed_while_it_applies_says_that_it_has(make_agent, work, moment, then, ends):
    agent = make_agent()
    killed_at(*moment, lambda: agent.try_script(WRITE))
    [run] = agent.runs()
    assert (run.status, run.applied, run.changed_files) == ("stopped", True, ("a.txt",))
    assert (work / "a.txt").read_text() == "new"
    result = getattr(agent, then)(run.run)
    assert (result.status, result.applied) == ends and (work / "a.txt").exists() == result.applied


@pytest.mark.parametrize(
    ("moment", "happens"), [((Transaction, "run"), False), ((Transaction, "finish"), True), ((Transitions, None), True)]
)
def test_show_tells_the_truth_after_a_killed_apply_or_undo(make_agent, work, moment, happens):
    agent, (owner, method) = make_agent(), moment
    run = agent.try_script(WRITE, dry_run=True).run
    killed_at(owner, method or "applied", lambda: agent.apply(run))
    assert agent.show(run).applied == (work / "a.txt").exists() == happens
    agent.apply(run)
    killed_at(owner, method or "undone", lambda: agent.undo(run))
    assert agent.show(run).applied == (work / "a.txt").exists() == (not happens)


@pytest.mark.parametrize("dry_run", [True, False])
def test_the_changed_files_name_both_ends_of_a_move(make_agent, work, dry_run):
    (work / "a.jpeg").write_text("cat")
    agent = make_agent()
    run = agent.try_script('import os; os.rename("a.jpeg", "a.jpg")', dry_run=dry_run).run
    ends = [(file.path, file.moved_to, file.moved_from) for file in agent.files(run)]
    assert ends == [("a.jpeg", "a.jpg", None), ("a.jpg", None, "a.jpeg")]
