"""A command on a pseudo-terminal, and an emulator that shows what its user would see."""

import fcntl
import os
import select
import termios
from contextlib import suppress
from pathlib import Path

import pyte

from tests.command_line import PATIENCE, wait_for

ROWS, COLUMNS = 24, 100
CTRL_C, CTRL_D, UP, LEFT = "\x03", "\x04", "\x1b[A", "\x1b[D"


def _take_terminal():
    """So that Ctrl-C is a signal."""
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(self, cli, *arguments, **options):
        self._ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
        self.screen, self.raw = pyte.HistoryScreen(COLUMNS, ROWS, history=10_000), b""
        self._stream, self._seen = pyte.ByteStream(self.screen), 0
        cli.env |= {"TERM": "xterm", "COLUMNS": str(COLUMNS), "LINES": str(ROWS), "NO_COLOR": ""}
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs} | options
        self.process = cli.start(*arguments, start_new_session=True, preexec_fn=_take_terminal, **streams)
        os.close(theirs)

    @property
    def text(self):
        """All lines, with those that have scrolled away."""
        gone = ("".join(line[column].data for column in range(COLUMNS)) for line in self.screen.history.top)
        return "\n".join(line.rstrip() for line in (*gone, *self.screen.display)).rstrip()

    def expect(self, words):
        """Wait until they are printed, after those that were last expected."""
        while (place := self.raw.find(words.encode(), self._seen)) < 0:
            assert self._read(), f"it ended without {words!r}:\n{self.text}"
        self._seen = place + len(words.encode())

    def type(self, keys, after=""):
        self.expect(after)
        # readline overlooks a Ctrl-C that comes before it waits for the next key, and no person is so quick.
        wait_for(lambda: Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[0] == "S")
        os.write(self._ours, keys.encode())

    def finish(self):
        """The exit code."""
        while self._read():
            pass
        return self.process.wait(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with self.process:
            self.process.kill()
        os.close(self._ours)

    def _read(self):
        assert select.select([self._ours], [], [], PATIENCE)[0], f"nothing more is printed:\n{self.text}"
        with suppress(OSError):  # The other end is closed.
            data = os.read(self._ours, 65536)
            self.raw += data
            self._stream.feed(data)
            return bool(data)
        return False
