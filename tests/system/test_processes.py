import os
import subprocess

import pytest

from babyagi_loop.system.processes import connect_helper, run_helper


def test_a_helper_imports_what_its_parent_can_but_nothing_from_the_current_folder(tmp_path, monkeypatch):
    for name in ("library", "workspace"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "origin.py").write_text(f"print({name!r}, input())")
        monkeypatch.syspath_prepend(tmp_path / name)
    monkeypatch.syspath_prepend(".")
    monkeypatch.chdir(tmp_path / "workspace")
    assert run_helper("-m", "origin", request="asked").stdout == "library asked\n"


def test_a_late_helper_is_killed_and_what_it_printed_is_kept():
    with pytest.raises(subprocess.TimeoutExpired) as late:
        run_helper("-c", "import os, time; print(os.getpid(), flush=True); time.sleep(600)", seconds=1.5)
    with pytest.raises(ProcessLookupError):
        os.kill(int(late.value.stdout), 0)


def test_a_connected_helper_has_its_own_session_and_its_channel_closes_when_it_ends(tmp_path, monkeypatch):
    (tmp_path / "session.py").write_text(
        "import os, sys\nfrom multiprocessing.connection import Connection\n"
        "Connection(int(sys.argv[1])).send(os.getsid(0))"
    )
    monkeypatch.syspath_prepend(tmp_path)
    process, channel = connect_helper("session")
    with process, channel:
        assert channel.recv() == process.pid
        with pytest.raises(EOFError):
            channel.recv()
