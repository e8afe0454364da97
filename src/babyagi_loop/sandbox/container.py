"""A sandbox made of one Docker container for each program."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException
from docker.types import DriverConfig, LogConfig
from docker.types import Mount as DockerMount
from docker.utils import kwargs_from_env

from ..errors import SetupError
from . import owner
from .channel import ENVIRONMENT, GUEST_CODE, SPARE_PROCESSES, START, StartError, converse
from .guest import PACKAGES, WORKSPACE
from .image import Unavailable, ensure_image
from .mount import Mount
from .probe import clear_scratch, compile_guest, fingerprint, supports_overlay
from .protocol import Job, Outcome
from .sessions import Sessions

_CONNECT_SECONDS = 5
_REQUEST_SECONDS = 600
_SUPERVISOR_MB = 64
_FRAME_HEADER = 8


class Docker:
    name = "docker"

    def __init__(self, address: str, base: str, cache: Path, notify: Callable[[str], None], *, retry: bool) -> None:
        self._client, engine = _connect(address)
        # A rootless engine's root is the calling user.
        rootless = "name=rootless" in (engine.get("SecurityOptions") or ())
        self._user = "0:0" if rootless else f"{os.getuid()}:{os.getgid()}"
        self._groups = [] if rootless else [str(group) for group in os.getgroups()]
        self._sessions = Sessions()
        compile_guest()
        try:
            self._remove_orphans()
            self.runtime = self._image = ensure_image(self._client, base, cache, notify, retry=retry)
            facts = (address, engine.get("ServerVersion"), engine.get("KernelVersion"), self._image, self._user)
            self.overlay = supports_overlay(self.run, cache / f"docker-{fingerprint(*facts)}")
        except (DockerException, OSError, StartError) as error:
            raise Unavailable(f"Docker cannot run the sandbox ({error})") from error

    def run(self, job: Job) -> Outcome:
        api = self._client.api
        with ExitStack() as cleanup:
            cleanup.callback(self._clear_scratch, job)
            with _blaming_docker():
                container = cleanup.enter_context(self._container(job, START))
                attached = api.attach_socket(container, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
                # The SDK wraps a plain socket in a file, which cannot be read again after a timeout.
                link = getattr(attached, "_sock", attached)
                cleanup.callback(link.close)
                cleanup.callback(attached._response.close)
                api.start(container)
            kept_files = cleanup.enter_context(self._sessions.visit(job.session))
            return converse(job, link, kept_files, unwrap=_Frames().unwrap)

    def end_session(self, session: str) -> None:
        self._sessions.end(session)

    @contextmanager
    def _container(self, job: Job, arguments: Sequence[str]) -> Iterator[str]:
        api, limits = self._client.api, job.limits
        memory = f"{limits.memory_mb + _SUPERVISOR_MB}m"
        mounts = [DockerMount(inside, str(source), "bind", read_only=True) for inside, source in GUEST_CODE.items()]
        mounts += (_folder(inside, mount) for inside, mount in job.mount.places().items())
        for path, source in job.mount.read_only:
            mounts.append(DockerMount(f"{WORKSPACE}/{path}", str(source), "bind", read_only=True))
        if job.packages:
            mounts.append(DockerMount(PACKAGES, str(job.packages.resolve()), "bind", read_only=True))
        host_config = api.create_host_config(
            network_mode="bridge" if job.network else "none",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            group_add=list(self._groups),
            init=False,
            mem_limit=memory,
            memswap_limit=memory,
            pids_limit=limits.processes + SPARE_PROCESSES,
            tmpfs={"/tmp": f"size={limits.disk_mb}m,mode=1777,exec"},
            shm_size=f"{limits.disk_mb}m",
            log_config=LogConfig(type="none"),
            mounts=mounts,
        )
        # Not being detached makes the engine close standard input when this process dies, and that ends the program.
        container = api.create_container(
            self._image,
            entrypoint=["python3", *arguments],
            detach=False,
            stdin_open=True,
            user=self._user,
            hostname="sandbox",
            working_dir="/sandbox",
            environment=ENVIRONMENT,
            labels=owner.labels(),
            host_config=host_config,
            use_config_proxy=False,
        )["Id"]
        try:
            yield container
        finally:
            with suppress(DockerException, OSError):  # The engine has gone; a later start removes it.
                api.remove_container(container, force=True, v=True)

    def _clear_scratch(self, job: Job) -> None:
        """The engine mounts as root, and a deletion leaves a file of root's behind. Mounting again removes it."""
        if not clear_scratch(job.mount):
            with suppress(DockerException, OSError), self._container(job, ("-S", "-c", "")) as container:
                self._client.api.start(container)
            clear_scratch(job.mount)

    def _remove_orphans(self) -> None:
        api, ours = self._client.api, {"label": owner.LABEL}
        for container in api.containers(all=True, filters=dict(ours)):
            if owner.is_dead(container["Labels"][owner.LABEL]):
                with suppress(APIError):  # Another agent is removing it.
                    api.remove_container(container["Id"], force=True, v=True)
        for volume in api.volumes(filters=dict(ours))["Volumes"] or ():
            if owner.is_dead(volume["Labels"][owner.LABEL]):
                with suppress(APIError):
                    api.remove_volume(volume["Name"])


class _Frames:
    """Strips the headers from the engine's stream. Each ends with the length of the data that follows it."""

    def __init__(self) -> None:
        self._pending = b""

    def unwrap(self, data: bytes) -> bytes:
        self._pending += data
        parts = []
        while len(self._pending) >= (end := _FRAME_HEADER + int.from_bytes(self._pending[4:_FRAME_HEADER])):
            parts.append(self._pending[_FRAME_HEADER:end])
            self._pending = self._pending[end:]
        return b"".join(parts)


def _connect(address: str) -> tuple[docker.DockerClient, dict[str, Any]]:
    path = address.removeprefix("unix://")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise SetupError(
            f"You are not permitted to use the Docker socket {path}. Run `sudo usermod -aG docker $USER` and log in "
            "again, or use `--sandbox bubblewrap`."
        )
    try:
        settings = kwargs_from_env(environment=dict(os.environ, DOCKER_HOST=address))
        client = docker.DockerClient(**settings, timeout=_CONNECT_SECONDS)
        engine = client.info()
    except (DockerException, OSError) as error:
        raise Unavailable(f"No Docker engine answers at {address}") from error
    client.api.timeout = _REQUEST_SECONDS
    return client, engine


@contextmanager
def _blaming_docker() -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        detail = getattr(error, "explanation", None) or error
        raise StartError(f"Docker could not start a container ({detail}). Check that the engine is running.") from error


def _folder(inside: str, mount: Mount) -> DockerMount:
    if not (mount.lower and mount.scratch):
        return DockerMount(inside, str(mount.writable.resolve()), "bind")
    layers = {"lowerdir": mount.lower, "upperdir": mount.writable, "workdir": mount.scratch}
    options = [name + "=" + re.sub(r"[\\,:]", r"\\\g<0>", str(path.resolve())) for name, path in layers.items()]
    driver = DriverConfig("local", {"type": "overlay", "device": "overlay", "o": ",".join([*options, "userxattr"])})
    return DockerMount(inside, None, "volume", no_copy=True, labels=owner.labels(), driver_config=driver)
