"""Real commands that are imported once and forked for each run, as importing is most of their time.

`warm` starts this file as a server, and makes a stand-in for the command. The stand-in hands the
server its arguments, folder, variables and standard streams, and exits with the code that comes
back. Nothing else is passed on: limits, signals, other descriptors and the variables that Python
reads as it starts need the command itself.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import marshal
import os
import select
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

# Each command's entry point, and what else to import beforehand.
COMMANDS = {
    "spark": ("spark_cli.cli.app", "main", []),  # No more, so that its late imports are tested.
    "llm": ("llm.cli", "cli", ["openai.resources.chat"]),
}
TIMEOUT = 120

# `socket` and `os` would take longer to import than the rest takes to run.
STAND_IN = """\
import _socket, marshal, posix, sys

server = _socket.socket(_socket.AF_UNIX)
server.connect(sys.argv[0].rpartition("/")[0] + "/socket")
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
server.sendall(marshal.dumps((sys.argv[1:], posix.getcwd(), posix.environ)))
posix._exit(server.recv(1)[0])
"""


@functools.cache
def warm(name):
    """The path of the stand-in. It has the command's name, so its folder can go on PATH."""
    folder = Path(tempfile.mkdtemp())
    (folder / "stand_in.py").write_text(STAND_IN)
    line = shlex.join([sys.executable, "-IS", str(folder / "stand_in.py")])
    (folder / name).write_text(f'#!/bin/sh\nexec {line} "$@"\n')
    (folder / name).chmod(0o755)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "socket"))
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, __file__, name, str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env={**os.environ, "LLM_USER_PATH": str(folder)},
        )
    atexit.register(shutil.rmtree, folder)
    atexit.register(server.communicate)
    return folder / name


def serve(listener):
    """Returns the request in each new process. It ends with its stdin, so with the tests."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork():
                continue
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if child := os.fork():
                code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                with contextlib.suppress(OSError):
                    client.sendall(bytes([code if code >= 0 else 128 - code]))
                os._exit(0)
            for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
                os.dup2(stream, number)
                os.close(stream)
            with client.makefile("rb") as request:
                return marshal.load(request)
    os._exit(0)


def main(name, descriptor):
    module, function, others = COMMANDS[name]
    command = getattr(importlib.import_module(module), function)
    for other in others:
        importlib.import_module(other)
    gc.freeze()
    args, folder, variables = serve(socket.socket(fileno=int(descriptor)))
    signal.alarm(TIMEOUT)  # Killing the stand-in doesn't reach this process.
    os.chdir(folder)
    os.environb.clear()
    os.environb.update(variables)
    sys.argv = [name, *args]
    del sys.path[0]  # The tests' folder.
    sys.exit(command())


if __name__ == "__main__":
    main(*sys.argv[1:])
