"""Runs the model command: a child process that takes a prompt on stdin and replies on stdout."""

import errno
import os
import re
import select
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ..errors import SparkError
from ..sinks.words import one_line
from .command import Command
from .reading import CallFailure

FEWER_JOBS = "lower --jobs, or raise the limit with ulimit"
_MOST_STDERR = 1 << 16
_MOST_MESSAGE = 2000
_SECONDS_OF_SILENCE = 1
"""How long stdout may stay open and silent once the command has answered and exited."""
_OUT_OF_ROOM = (errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)


class Stopped(Exception):
    """The run is ending, so this attempt doesn't count."""


class Model:
    def __init__(self, command: Command, timeout: float | None) -> None:
        if not hasattr(os, "killpg"):
            raise SparkError("spark ask needs POSIX process groups, which this system doesn't have")
        self.command = command
        self.stopping = threading.Event()
        self._program = shutil.which(command.program)
        self._timeout = timeout
        self._running: set[int] = set()
        self._starting = threading.Lock()
        """Starting a child takes five more open files than running one, so they take turns."""

    def ask(
        self, prompt: str, path: str | None, take: Callable[[bytes], None]
    ) -> CallFailure | None:
        """Pass the reply to `take` as it comes. Returns why the command failed, if it did."""
        with self._start(path) as child:
            self._running.add(child.pid)
            try:
                stderr = self._converse(child, prompt.encode(), take)
            finally:
                if child.poll() is None:
                    _end_group(child.pid)
                self._running.discard(child.pid)
        if self.stopping.is_set() and child.returncode:
            raise Stopped
        name, code = self.command.name, child.returncode
        if stderr is None:
            _end_group(child.pid)
            return CallFailure(f"{name} took longer than {self._timeout:g} s")
        if not code:
            ollama = self.command.ollama
            fault = ollama and ollama.fault(stderr.decode(errors="replace"), bool(path))
            return CallFailure(fault, fault, voids_reply=True) if fault else None
        how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
        text = _as_shown(stderr)
        # What comes before the error may be the model's reasoning, which can be about anything.
        error = re.split(r"(?im)^(?=error\b)", text[-_MOST_MESSAGE:])[-1]
        error = error.replace(os.path.basename(path), "") if path else error
        text = self.command.hide(text)[-_MOST_MESSAGE:]
        return CallFailure(f"{name} {how}{': ' * bool(text)}{one_line(text)}", error)

    def stop(self) -> None:
        self.stopping.set()
        for pid in list(self._running):
            _end_group(pid)

    def _start(self, path: str | None) -> "subprocess.Popen[bytes]":
        name, words, pipe = self.command.name, self.command.words(path), subprocess.PIPE
        try:
            with self._starting:
                # In a session of its own, it can be ended together with all that it starts.
                return subprocess.Popen(
                    words, 0, self._program, pipe, pipe, pipe, start_new_session=True
                )
        except OSError as error:
            advice = "name another model command with --via or SPARK_VIA"
            if error.errno in _OUT_OF_ROOM:
                advice = FEWER_JOBS
            elif error.errno == errno.E2BIG:
                advice = "the schema is too large for {schema}"
            elif error.errno == errno.ENOENT:
                advice = f"install it{' with `pipx install llm`' * (name == 'llm')}, or {advice}"
            raise SparkError(f"can't start {name}: {error.strerror}; {advice}") from None

    def _converse(
        self, child: "subprocess.Popen[bytes]", prompt: bytes, take: Callable[[bytes], None]
    ) -> bytes | None:
        """Returns both ends of the command's stderr, or None if its time ran out."""
        assert child.stdin and child.stdout and child.stderr
        stdin, stdout, stderr = (p.fileno() for p in (child.stdin, child.stdout, child.stderr))
        deadline = None if self._timeout is None else time.monotonic() + self._timeout
        waiting, unsent, message = select.poll(), memoryview(prompt), bytearray()
        waiting.register(stdin, select.POLLOUT)
        for descriptor in (open_outputs := {stdout, stderr}):
            waiting.register(descriptor, select.POLLIN)
        has_answered, left_at = False, None
        while open_outputs:
            if self.stopping.is_set():
                raise Stopped
            # A process that the command left in the background may hold the pipes for ever.
            is_done = has_answered or stdout not in open_outputs
            if left_at is None and child.poll() is not None and (is_done or child.returncode):
                left_at = time.monotonic()
            if left_at is None and deadline and time.monotonic() > deadline:
                return None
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
                    open_outputs.remove(descriptor)
                elif descriptor == stdout:
                    take(data)
                    has_answered, left_at = True, None
                    if deadline and time.monotonic() > deadline:
                        return None
                else:
                    message += data
                    del message[_MOST_STDERR:-_MOST_STDERR]
            silence = _SECONDS_OF_SILENCE if stdout in open_outputs else 0.1
            if left_at is not None and time.monotonic() - left_at >= silence:
                break
        child.stdin.close()
        try:
            child.wait(deadline and max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            return None
        return bytes(message)


def most_jobs() -> tuple[int, str]:
    """How many jobs the limits of this process allow, and the `ulimit` flag of the tightest."""
    import resource

    # What a run needs without its jobs, and what each adds: three pipes, or a thread's stack
    # and the address space that malloc sets aside for it.
    needs = {"-n": (resource.RLIMIT_NOFILE, 24, 3), "-v": (resource.RLIMIT_AS, 1 << 28, 72 << 20)}
    return min(
        (1 << 30 if limit < 0 else max(1, (limit - base) // each), flag)
        for flag, (kind, base, each) in needs.items()
        for limit in resource.getrlimit(kind)[:1]
    )


def _as_shown(stderr: bytes) -> str:
    """Roughly what a terminal would be left with: a spinner draws over its own line."""
    text = stderr.decode(errors="replace").replace("\r\n", "\n")
    lines = (re.split(r"\r(?!$)|\x1b\[1?G", line)[-1] for line in text.split("\n"))
    return re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]|[⠀-⣿]", "", "\n".join(lines)).strip()


def _end_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
