"""Failures that end a run with a message rather than a traceback."""
import signal
import sys
from collections.abc import Callable


class BenchError(Exception):
    """A figure cannot be measured, or cannot be trusted."""


def exit_status(command: str, main: Callable[[], None]) -> int:
    """Run main, and report its failure under the command's name."""
    try:
        main()
    except (BenchError, OSError) as error:
        print(f"{command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
