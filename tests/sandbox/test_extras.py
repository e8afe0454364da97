"""What a job may be given besides its workspace, in either sandbox: a shell, state, a network, a session, packages."""

import base64
import os
import socket
import tarfile
import uuid
import zipfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from babyagi_loop.errors import SetupError
from babyagi_loop.sandbox import Job, Limits, Mount, ToolError, image, owner
from babyagi_loop.sandbox.packages import Packages, distribution_for
from tests import sandboxes
from tests.sandboxes import cause, is_running, printed, sleeper

sandbox, folder, run = sandboxes.sandbox, sandboxes.folder, sandboxes.run

# Globals


def test_shell_returns_what_a_command_printed_and_raises_its_complaint(run, folder):
    (folder / "a.txt").write_text("1\n2\n\n")
    outcome = run("""
print(repr(shell('cat a.txt')), shell('sleep 50 & echo aside >&2; uname -s'))
shell('echo out; echo no such thing >&2; exit 3')
""")
    assert (outcome.output, outcome.stderr, outcome.read) == ("'1\\n2\\n' Linux\n", "aside\n", {"a.txt"})
    assert cause(outcome) == "ShellError: the command exited with code 3: no such thing"
    assert outcome.seconds < 40


def test_the_previous_answer_is_a_global(run):
    assert printed(run("print(previous_answer, state)")) == ["None {}"]
    assert printed(run("print(previous_answer)", previous_answer="53")) == ["53"]


@pytest.mark.parametrize(
    ("code", "after"),
    [
        ("state['seen'].append('é'); exit()", {"seen": ["a", "é"]}),
        ("import datetime; state = {'day': datetime.date(2030, 1, 2)}", {"day": "2030-01-02"}),
        ("state.clear()", {}),
        ("state['seen'] = ['a']", None),
        ("for state in ['Ohio']: pass", None),
    ],
)
def test_state_comes_back_if_it_changed(run, code, after):
    outcome = run(code, state={"seen": ["a"]})
    assert (outcome.error, outcome.state) == (None, after)


@pytest.mark.parametrize(
    ("code", "last"),
    [
        ("state['n'] = 1; 1 / 0", "ZeroDivisionError"),
        ("state['n'] = {1}", "only JSON values: Object of type set"),
        ("state['n'] = 'x' * 64_000", "over the limit of 64 kB"),
        ("for _ in range(40): state = {'n': state}", "nested more than 32 levels"),
    ],
)
def test_state_is_not_kept_after_a_failure_and_must_be_small_json(run, code, last):
    outcome = run(code)
    assert last in cause(outcome) and outcome.state is None


def test_download_saves_what_the_host_fetched_under_a_safe_name(run, folder):
    tools = {"_get_bytes": lambda args, _: base64.b64encode(b"\xff" + args[0].encode()).decode()}
    code = "print(download('http://a.test/x/my%20report.pdf?v=1'), download('http://a.test'), "
    code += "download('http://a.test/..%2F.env'), download('http://a.test/b', 'in/b.bin'))"
    assert printed(run(code, tools=tools)) == ["my_report.pdf download env in/b.bin"]
    assert (folder / "in" / "b.bin").read_bytes() == b"\xffhttp://a.test/b"
    assert cause(run("download")).startswith("NameError")


# Network


def test_a_job_can_be_given_a_network(run, sandbox, request):
    if sandbox.name == "bubblewrap":
        with socket.create_server(("127.0.0.1", 0)) as server:
            code = f"import socket; socket.create_connection(('localhost', {server.getsockname()[1]})).send(b'hello')"
            assert run(code, network=True).error is None
            with server.accept()[0] as connection:
                assert connection.recv(5) == b"hello"
        return

    # The tests' own engine has no bridge, so this asks it what the container was given.
    def mode(*_):
        with request.getfixturevalue("docker_engine").client() as client:
            (found,) = client.api.containers(filters={"label": f"{owner.LABEL}={owner.labels()[owner.LABEL]}"})
        return found["HostConfig"]["NetworkMode"]

    modes = [printed(run("print(mode())", tools={"mode": mode}, network=network)) for network in (True, False)]
    assert modes == [["bridge"], ["none"]]


# Sessions

LOOK = "print(shell('cat ~/note || true'))"


def unnamed_files():
    links = []
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            links.append(os.readlink(link))
    return sorted(link for link in links if link.endswith("(deleted)"))


def test_a_session_keeps_tmp_but_no_process_and_no_workspace(run, sandbox, tmp_path):
    marker, before = uuid.uuid4().hex, unnamed_files()
    code = "shell('echo kept > ~/note; touch here; cd /tmp; mkdir d; cp /bin/echo d; ln -s /tmp/d/echo say; mkfifo f')"
    code += "\nopen('/tmp/big', 'wb').write(bytes(range(256)) * 20_000)"
    assert run(sleeper(marker) + code, session="a").error is None
    assert not is_running(marker)
    (tmp_path / "other").mkdir()
    code = "print(shell('/tmp/say hi; ls'), open('/tmp/big', 'rb').read() == bytes(range(256)) * 20_000, one())"
    job = Job(code, Mount(tmp_path / "other"), tools={"one": lambda *_: 1}, session="a")
    assert printed(sandbox.run(job)) == ["hi True 1"]
    assert [printed(run(LOOK, session=session)) for session in ("a", "b", None)] == [["kept"], [""], [""]]
    sandbox.end_session("a")
    assert printed(run(LOOK, session="a")) == [""]
    for session in ("a", "b", "unknown"):
        sandbox.end_session(session)
    assert unnamed_files() == before


@pytest.mark.parametrize(
    ("spoil", "last"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("shell('chmod 0 ~/note')", "/tmp could not be kept"),
        ("shell('cd /tmp; truncate -s 4M a b')", "longer than the disk limit"),
    ],
)
def test_a_failed_job_leaves_its_session_as_it_was(run, sandbox, spoil, last):
    job = {"session": "c", "limits": Limits(disk_mb=5)}
    assert run("shell('echo kept > ~/note')", **job).error is None
    assert last in cause(run(f"shell('echo spoilt > ~/note')\n{spoil}", **job))
    assert printed(run(LOOK, **job)) == ["kept"]
    sandbox.end_session("c")


# Packages


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The only place where pip looks."""
    (tmp_path / "index").mkdir()
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    for name, value in {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "FIND_LINKS": tmp_path / "index"}.items():
        monkeypatch.setenv(f"PIP_{name}", str(value))
    return tmp_path / "index"


def wheel(index, name, files, needs=None, version="1.0"):
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n" + (
        f"Requires-Dist: {needs}\n" if needs else ""
    )
    info = {"METADATA": about, "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", "RECORD": ""}
    with zipfile.ZipFile(index / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in (files | {f"{name}-{version}.dist-info/{key}": text for key, text in info.items()}).items():
            archive.writestr(path, text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("installed", "taken", "notices"),
    [
        ({"rates": "1.0", "tax": "1.0"}, ["rates-1.0", "tax-1.0"], 0),
        ({"rates": "1.0", "tax": "9.0"}, ["rates-1.0", "tax-2.0"], 0),
        ({"rates": "9.0", "tax": "1.0"}, ["rates-2.0", "tax-2.0"], 1),
    ],
)
def test_the_image_gets_this_machines_versions_as_far_as_they_have_wheels(index, tmp_path, installed, taken, notices):
    wheel(index, "pip", {})
    for version in ("1.0", "2.0"):
        wheel(index, "rates", {}, "tax", version)
        wheel(index, "tax", {}, version=version)
    heard = []
    image._download(tmp_path, ["rates"], installed, [], heard.append)
    assert sorted(path.name.partition("-py3")[0] for path in (tmp_path / "wheels").iterdir()) == ["pip-1.0", *taken]
    assert len(heard) == notices


@pytest.mark.slow
def test_an_approved_package_is_there_in_later_runs_and_hides_no_library(run, sandbox, index, tmp_path):
    wheel(index, "shop_rates", {"rates.py": "from tax import RATE", "csv.py": "1 / 0", "bs4.py": "1 / 0"}, "tax")
    wheel(index, "tax", {"tax.py": "RATE = 7"})
    packages = Packages(tmp_path / "packages")
    assert (packages.names(), packages.folder_for(sandbox)) == ([], None)
    packages.add("Shop.Rates >= 1", sandbox)

    elsewhere = SimpleNamespace(runtime="another Python", run=sandbox.run)
    anew = Packages(tmp_path / "packages").folder_for(elsewhere)
    assert (anew / "tax.py").exists()
    for file in index.iterdir():
        file.unlink()
    later = Packages(tmp_path / "packages")
    assert later.names() == ["shop-rates>=1"] and later.folder_for(sandbox) != anew
    code = """
import bs4, csv, os, rates
print(rates.RATE, os.access(rates.__file__, os.W_OK), shell('python -c "import bs4, csv, rates; print(rates.RATE)"'))
"""
    assert printed(run(code, packages=later.folder_for(sandbox))) == ["7 False 7"]
    assert cause(run("import rates")).startswith("ModuleNotFoundError")
    with pytest.raises(SetupError, match=r"approved\.txt"):
        later.folder_for(SimpleNamespace(runtime="a third Python", run=sandbox.run))


@pytest.mark.parametrize("sandbox", ["bubblewrap"], indirect=True)
@pytest.mark.parametrize(("name", "message"), [("unbuilt", "No matching distribution"), ("lure", "not a wheel")])
@pytest.mark.slow
def test_nothing_is_built_on_the_host_and_a_failure_changes_nothing(sandbox, index, tmp_path, name, message):
    source = tmp_path / "unbuilt-1.0"
    source.mkdir()
    (source / "pyproject.toml").write_text('[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]')
    (source / "b.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with tarfile.open(index / "unbuilt-1.0.tar.gz", "w:gz") as archive:
        archive.add(source, source.name)
    wheel(index, "lure", {}, f"unbuilt @ {(index / 'unbuilt-1.0.tar.gz').as_uri()}")
    packages = Packages(tmp_path / "packages")
    with pytest.raises(ToolError, match=f"{name} could not be added: .*{message}"):
        packages.add(name, sandbox)
    assert not (tmp_path / "ran").exists()
    assert packages.names() == [] and not list((tmp_path / "packages").glob("installed-*"))


@pytest.mark.parametrize("name", ["", "-r x", "--pre", "./here", "a b", "a @ file:///a", "a;b", "a\nb", "a" * 300])
def test_only_a_plain_requirement_is_accepted(tmp_path, name):
    with pytest.raises(ToolError, match="not a PyPI name"):
        Packages(tmp_path).add(name, None)


def test_an_import_is_traced_to_its_distribution():
    assert [distribution_for(name) for name in ("yaml", "sklearn.svm", "lxml.html")] == [
        "pyyaml",
        "scikit-learn",
        "lxml",
    ]
