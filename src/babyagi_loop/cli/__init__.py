"""The command line. Each command is a thin layer over `Agent`."""

import gc
import io
import signal
import sys
from types import FrameType

from ..errors import Error

INTERRUPTED = 130


def main() -> None:
    # Imports make some 200,000 objects that live to the end. Searching them for garbage, while they are made and
    # again at exit, would take a quarter of a replay's time.
    gc.set_threshold(200_000)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    else:  # Standard input was closed.
        sys.stdin = io.StringIO()
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGALRM:
        signal.signal(number, _interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # SIGHUP stays ignored under nohup.
        signal.signal(signal.SIGHUP, _interrupt)
    sys.unraisablehook = _unraisable
    try:
        sys.exit(_run_and_report_errors(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()


def _interrupt(_number: int, _frame: FrameType | None) -> None:
    """Raises KeyboardInterrupt, so that every signal to end the process leaves a run resumable."""
    raise KeyboardInterrupt


def _unraisable(lost: "sys.UnraisableHookArgs") -> None:
    """Sends an interrupt again if it landed in a finaliser, where Python drops it."""
    if lost.exc_type is KeyboardInterrupt:
        signal.setitimer(signal.ITIMER_REAL, 0.01)
    else:
        sys.__unraisablehook__(lost)


def _run_and_report_errors(arguments: list[str]) -> int:
    from .commands import dispatch
    from .output import say

    try:
        return dispatch(arguments)
    except (Error, OSError) as error:
        say(f"Error: {error}", "red")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        say(f"Internal error: {type(error).__name__}: {error}. PYTHONDEVMODE=1 shows where, for a bug report.", "red")
    return 2
