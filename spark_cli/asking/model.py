"""The model command: a child process that takes a prompt on stdin and replies on stdout."""

import os
import select
import shlex
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ..errors import SparkError
from ..sinks.words import one_line

_MOST_MESSAGE = 2000


class Stopped(Exception):
    """The run is ending, so this attempt doesn't count."""


class Model:
    def __init__(self, command: str, timeout: float | None) -> None:
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise SparkError(f"--via can't be split into words: {error}") from None
        if not self._words:
            raise SparkError("--via needs a command")
        if not hasattr(os, "killpg"):
            raise SparkError("spark ask needs POSIX process groups, which this system doesn't have")
        self.stopping = threading.Event()
        self._program = shutil.which(self._words[0])
        self._timeout = timeout
        self._running: set[int] = set()

    def ask(self, prompt: bytes, take: Callable[[bytes], None]) -> str | None:
        """Pass the reply to `take` as it comes. Returns why the command failed, if it did."""
        with self._start() as child:
            self._running.add(child.pid)
            try:
                message = None if self.stopping.is_set() else self._converse(child, prompt, take)
            finally:
                if child.poll() is None:
                    _end_group(child.pid)
                self._running.discard(child.pid)
        if self.stopping.is_set() and child.returncode:
            raise Stopped
        name, code = self._words[0], child.returncode
        if message is None:
            _end_group(child.pid)
            return f"{name} took longer than {self._timeout:g} s"
        how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
        return f"{name} {how}{': ' * bool(message)}{message}" if code else None

    def stop(self) -> None:
        self.stopping.set()
        for pid in list(self._running):
            _end_group(pid)

    def _start(self) -> "subprocess.Popen[bytes]":
        name, pipe = self._words[0], subprocess.PIPE
        try:
            # In a session of its own, it can be ended together with all that it starts.
            return subprocess.Popen(
                self._words, 0, self._program, pipe, pipe, pipe, start_new_session=True
            )
        except OSError as error:
            advice = "install it with `pipx install llm`" if name == "llm" else "install it"
            raise SparkError(
                f"can't start {name}: {error.strerror}; {advice}, "
                "or name another model command with --via or SPARK_VIA"
            ) from None

    def _converse(
        self, child: "subprocess.Popen[bytes]", prompt: bytes, take: Callable[[bytes], None]
    ) -> str | None:
        """Returns the end of the command's stderr, or None if its time ran out."""
        assert child.stdin and child.stdout and child.stderr
        stdin, stdout = child.stdin.fileno(), child.stdout.fileno()
        deadline = None if self._timeout is None else time.monotonic() + self._timeout
        waiting, unsent, message, open_outputs = select.poll(), memoryview(prompt), b"", 2
        waiting.register(stdin, select.POLLOUT)
        waiting.register(stdout, select.POLLIN)
        waiting.register(child.stderr, select.POLLIN)
        while open_outputs:
            if deadline and time.monotonic() > deadline:
                return None
            if self.stopping.is_set():
                raise Stopped
            for descriptor, _ in waiting.poll(100):
                if descriptor == stdin:
                    try:
                        unsent = unsent[os.write(stdin, unsent[: select.PIPE_BUF]) :]
                    except BrokenPipeError:  # Its exit code tells whether that was a failure.
                        unsent = unsent[:0]
                    if not unsent:
                        waiting.unregister(stdin)
                        child.stdin.close()
                elif not (data := os.read(descriptor, 1 << 16)):
                    waiting.unregister(descriptor)
                    open_outputs -= 1
                elif descriptor == stdout:
                    take(data)
                else:
                    message = (message + data)[-_MOST_MESSAGE:]
        child.stdin.close()
        try:
            child.wait(deadline and max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            return None
        return one_line(message.decode(errors="replace"))


def _end_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
