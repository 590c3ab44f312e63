"""Ctrl-C, and the other signals that would end the process. They all act alike.

A signal raises `KeyboardInterrupt` wherever the program is. That could lose a row or write it
twice, so inside `deferred` it is only noted, and the code there asks `has_come` between rows.
A second signal is never deferred, and a third one kills.
"""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

_NAMES = "SIGINT SIGTERM SIGHUP SIGQUIT SIGALRM SIGUSR1 SIGUSR2 SIGXCPU".split()
_SECONDS_OF_ECHO = 0.5
"""`timeout` and other wrappers send one signal twice: to the process, and to its group."""

_came_at: float | None = None
_reactions: list[Callable[[], None] | None] = [None]
"""One for each block that is open. The innermost decides, and None stands for raising."""


def install() -> None:
    for number in [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _handle)


def has_come() -> bool:
    return _came_at is not None


@contextmanager
def deferred(react: Callable[[], None] | None = lambda: None) -> Iterator[None]:
    """`react` is called when a signal comes, and at once if one has."""
    _reactions.append(react)
    try:
        if has_come():
            _react()
        yield
    finally:
        _reactions.pop()


def immediate() -> AbstractContextManager[None]:
    """For a wait that may never end, such as one for a pipe."""
    return deferred(None)


def _handle(number: int, _: object) -> None:
    global _came_at
    if _came_at is None:
        _came_at = time.monotonic()
        _react()
    elif time.monotonic() - _came_at > _SECONDS_OF_ECHO:
        signal.signal(number, signal.SIG_DFL)
        raise KeyboardInterrupt


def _react() -> None:
    if (react := _reactions[-1]) is None:
        raise KeyboardInterrupt
    react()
