"""A sandbox made of Linux namespaces, running this machine's own Python."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from ..errors import SetupError
from .channel import GUEST_CODE, SPARE_PROCESSES, START, StartError, converse
from .guest import FONTS, MB, PACKAGES, WORKSPACE
from .host_python import cache_fonts, font_sources, python_arguments
from .mount import Mount
from .probe import clear_scratch, compile_guest, fingerprint, supports_overlay
from .protocol import Job, Outcome
from .sessions import Sessions

_FOR_NETWORK = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/services"),
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ca-certificates"),
    *("/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem"),
)
_NAMESPACE_SETTINGS = (
    "kernel/apparmor_restrict_unprivileged_userns",
    "kernel/unprivileged_userns_clone",
    "user/max_user_namespaces",
)
_NAMESPACE_CURE = (
    "This system restricts user namespaces. On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows "
    "`userns`, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere raise "
    "`user.max_user_namespaces` or set `kernel.unprivileged_userns_clone=1`. Or install Docker."
)
# The layers go by descriptor, since a path could hold a comma or a colon. Only `mount` gets those descriptors.
_MOUNT_OVERLAY = (
    "mount -n -t overlay -o userxattr,lowerdir=/proc/self/fd/3,upperdir=/proc/self/fd/4,workdir=/proc/self/fd/5 "
    'overlay "$2" 3<"$1" 4<"$2" 5<"$3" && shift 3 && exec "$@"'
)


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, cache: Path) -> None:
        program = shutil.which("bwrap")
        if not program:
            raise SetupError(
                "Programs run only in a sandbox, and bubblewrap is not installed. Install it (Debian and Ubuntu: "
                "`sudo apt install bubblewrap`; Fedora: `sudo dnf install bubblewrap`), or start Docker."
            )
        self._program = program
        self._sessions = Sessions()
        self.runtime = f"{sys.implementation.cache_tag} {os.uname().machine}"
        self._python = python_arguments()
        self._folder = cache.absolute() / f"bubblewrap-{_machine(program, self._python)}"
        self._options = self._known_options()
        compile_guest()
        self.overlay = supports_overlay(self.run, self._folder)
        cache_fonts(self.run, self._folder / "fonts")

    def run(self, job: Job) -> Outcome:
        ours, theirs = socket.socketpair()
        with ours, self._sessions.visit(job.session) as kept_files:
            with theirs:
                end = theirs.fileno()
                process = subprocess.Popen(
                    self._command(job), stdin=end, stdout=end, stderr=end, env={}, start_new_session=True
                )
            try:
                return converse(job, ours, kept_files, process_ceiling=_process_ceiling(job))
            except StartError as error:
                restricted = re.search(r"namespace|uid map|RTM_NEW|mount proc", str(error))
                cure = _NAMESPACE_CURE if restricted else "Put that right, or use `--sandbox docker`."
                raise StartError(f"bubblewrap could not start ({error}). {cure}") from None
            finally:
                # At end of input the supervisor exits, and bwrap follows once the namespace is empty.
                ours.close()
                try:
                    process.wait(2)
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.wait()
                clear_scratch(job.mount)

    def end_session(self, session: str) -> None:
        self._sessions.end(session)

    def _command(self, job: Job) -> list[str]:
        command = [*self._with_workspace(job.mount), "--unshare-all", "--unshare-user", "--cap-drop", "ALL"]
        command += ["--uid", str(os.getuid()), "--gid", str(os.getgid()), "--as-pid-1"]
        command += ["--die-with-parent", "--new-session", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
        if "--disable-userns" in self._options:
            command.append("--disable-userns")
        size = ["--size", str(job.limits.disk_mb * MB)] if "--size" in self._options else []
        command += [*size, "--tmpfs", "/tmp", *size, "--tmpfs", "/dev/shm", *self._python]
        for inside, source in GUEST_CODE.items():
            command += ["--ro-bind", str(source), inside]
        command += ["--ro-bind-try", str(self._folder / "fonts"), FONTS]
        if job.packages:
            command += ["--ro-bind", str(job.packages.resolve()), PACKAGES]
        if job.network:
            command += ["--share-net", *(word for path in _FOR_NETWORK for word in ("--ro-bind-try", path, path))]
        for path in ("/proc", "/dev", "/"):
            command += ["--remount-ro", path]
        # -S: the .pth files of the host's environment point outside the sandbox, and cost time.
        return [*command, "--chdir", "/sandbox", os.path.realpath(sys.executable), "-S", *START]

    def _with_workspace(self, mount: Mount) -> list[str]:
        """The start of a bwrap command that has the workspace mounted."""
        outer, inner = [], [self._program]
        for inside, each in mount.places().items():
            writable = str(each.writable.resolve())
            if each.lower and each.scratch:
                lower, scratch = str(each.lower.resolve()), str(each.scratch.resolve())
                if "--overlay" in self._options:
                    inner += ["--overlay-src", lower, "--overlay", writable, scratch, inside]
                    continue
                outer += ["/bin/sh", "-c", _MOUNT_OVERLAY, "sh", lower, writable, scratch]
            inner += ["--bind", writable, inside]
        for path, source in mount.read_only:
            inner += ["--ro-bind", str(source), f"{WORKSPACE}/{path}"]
        if not outer:
            return inner
        # Before 0.11 bwrap mounts no overlay. An outer one lends a namespace for that, and runs nothing of the job's.
        lend = [self._program, "--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL", "--die-with-parent"]
        return [*lend, "--dev-bind", "/", "/", *outer, *inner]

    def _known_options(self) -> set[str]:
        file = self._folder / "options"
        if not file.exists():
            usage = subprocess.run([self._program, "--help"], capture_output=True, check=False).stdout
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(usage)
            os.replace(draft.name, file)
        return set(file.read_text().split())


def _machine(program: str, python: list[str]) -> str:
    """Changes whenever an earlier probe, or the list of fonts, may no longer hold."""
    settings = [Path("/proc/sys", name) for name in _NAMESPACE_SETTINGS]
    files = [program, *font_sources()]
    return fingerprint(
        [(file, os.stat(file).st_mtime_ns) for file in files],
        [setting.read_text() for setting in settings if os.access(setting, os.R_OK)],
        os.uname().release,
        os.getuid(),
        python,
    )


def _process_ceiling(job: Job) -> int:
    """Before Linux 5.14 RLIMIT_NPROC would count the user's processes outside the sandbox too."""
    kernel = [int(part) for part in re.findall(r"\d+", os.uname().release)[:2]]
    return job.limits.processes + SPARE_PROCESSES if kernel >= [5, 14] else 0
