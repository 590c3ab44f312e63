"""Runs a shell command on a pseudo-terminal, and shows what a person would see."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from copy import copy

import pyte
from support import PATH, ROOT


class Screen(pyte.HistoryScreen):
    def erase_in_display(self, *args, **kwargs):
        """As tmux does, keep in the scrollback a screen that is erased from its first cell."""
        if (self.cursor.x, self.cursor.y) == (0, 0):
            shown = [y for y, line in enumerate(self.display) if line.strip()]
            self.history.top.extend(copy(self.buffer[y]) for y in shown)
        super().erase_in_display(*args, **kwargs)


class Terminal:
    """The command's stdin is a pipe that `send` writes to."""

    def __init__(self, command, columns=80, lines=24, **env):
        self._master, slave = pty.openpty()
        self.report_size(columns, lines)
        self.screen = Screen(columns, lines, history=10_000)
        self._stream = pyte.ByteStream(self.screen)
        self.received = b""
        base = {"PATH": PATH, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.child = subprocess.Popen(
            ["bash", "-c", command],
            stdin=subprocess.PIPE,
            stdout=slave,
            stderr=slave,
            bufsize=0,
            cwd=ROOT,
            env={**base, **env},
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.child.kill()
        self.child.stdin.close()
        self.child.wait()
        os.close(self._master)

    def send(self, text):
        self.child.stdin.write(text.encode())

    def report_size(self, columns, lines):
        """Change the size that the command is told, which a real terminal may do late."""
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    @property
    def rows(self):
        """The scrollback and the screen, as lists of cells."""
        screen = self.screen
        rows = [*screen.history.top, *(screen.buffer[y] for y in range(screen.lines))]
        return [[row[x] for x in range(screen.columns)] for row in rows]

    @property
    def text(self):
        return "\n".join("".join(cell.data for cell in row).rstrip() for row in self.rows).rstrip()

    def wait_for(self, text):
        while text not in self.text:
            assert self._read(), f"{text!r} never showed in:\n{self.text}"

    def watch(self, seconds):
        """Take in what comes for a while. Returns whether the command is still running."""
        time.sleep(seconds)
        while select.select([self._master], [], [], 0)[0] and self._read():
            pass
        return self.child.poll() is None

    def finish(self):
        self.child.stdin.close()
        while self._read():
            pass
        return self.child.wait(60)

    def _read(self):
        if not select.select([self._master], [], [], 30)[0]:
            return False
        try:
            data = os.read(self._master, 1 << 16)
        except OSError:
            return False
        self.received += data
        self._stream.feed(data)
        return bool(data)


class Tmux:
    """Runs a command in a private tmux, which rewraps its lines when it is resized."""

    def __init__(self, command, folder, columns, lines):
        self._tmux = ["tmux", "-u", "-S", "socket", "-f", os.devnull]
        self._folder = folder
        self.run("new-session", "-d", "-x", columns, "-y", lines, "bash", "-c", command)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.run("kill-server")

    def run(self, *args):
        command, env = [*self._tmux, *map(str, args)], {"PATH": PATH, "LANG": "C.UTF-8"}
        return subprocess.check_output(command, cwd=self._folder, env=env, encoding="utf-8")

    @property
    def text(self):
        """The scrollback and the screen, with wrapped lines joined."""
        return self.run("capture-pane", "-p", "-J", "-S", "-").rstrip()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
