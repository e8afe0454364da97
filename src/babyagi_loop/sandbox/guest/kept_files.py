"""Carries /tmp from one job of a session to the next, as a tar stream that the host stores and never opens."""

import binascii
import os
import sys
import tarfile
from collections.abc import Callable
from typing import Any

from . import MB

_MADE_AFRESH = {"./.matplotlib", "./.tools", "./.zone"}


class _Sender:
    def __init__(self, send: Callable[[dict[str, Any]], None], room: int) -> None:
        self._send, self._room = send, room

    def write(self, data: bytes) -> None:
        self._room -= len(data)
        if self._room < 0:  # A sparse file takes no room until it is packed.
            raise OSError("its files are longer than the disk limit")
        self._send({"kept": binascii.b2a_base64(data).decode()})


class _Receiver:
    """Reads standard input up to a given length, since the host's replies follow on the same stream."""

    def __init__(self, size: int) -> None:
        self._left = size

    def read(self, size: int) -> bytes:
        data = sys.stdin.buffer.read(min(size, self._left))
        self._left -= len(data)
        return data


def pack(send: Callable[[dict[str, Any]], None], room: int) -> None:
    """Sends /tmp to the host as a tar stream. Call it when no other process is left to change /tmp."""
    device = os.stat("/tmp").st_dev

    def own(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        # The host's Python is mounted here if that is where it is installed.
        mounted = os.lstat(f"/tmp/{member.name}").st_dev != device
        return None if mounted or member.name in _MADE_AFRESH else member

    sender: Any = _Sender(send, room)
    with tarfile.open(fileobj=sender, mode="w|", bufsize=MB // 8) as archive:
        for name in os.listdir("/tmp"):
            archive.add(f"/tmp/{name}", f"./{name}", filter=own)


def unpack(size: int) -> None:
    receiver: Any = _Receiver(size)
    with tarfile.open(fileobj=receiver, mode="r|") as archive:
        # `pack` made it, so links and modes are restored as they were. Early Python 3.11 has no `filter` argument.
        archive.extraction_filter = lambda member, _: member
        archive.extractall("/tmp")
    receiver.read(size)
