"""The real `llm`, imported once and forked for each call, since importing is most of its time.

`warm_llm` runs this file as the server. The command that it makes hands the server its arguments,
folder, variables and standard streams, and exits with the code that comes back.
"""

import gc
import importlib
import marshal
import os
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path

CLIENT = """\
import marshal, os, socket, sys

with socket.socket(socket.AF_UNIX) as server:
    server.connect(os.path.join(os.path.dirname(sys.argv[0]), "socket"))
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(marshal.dumps((sys.argv[1:], os.getcwd(), dict(os.environ))))
    sys.exit((server.recv(1) or b"\\xff")[0])
"""


@contextmanager
def warm_llm():
    """Yields a folder with the command `llm`, to go first on PATH."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        Path(folder, "client.py").write_text(CLIENT)
        command = Path(folder, "llm")
        python = shlex.quote(sys.executable)
        command.write_text(f'#!/bin/sh\nexec {python} -S "${{0%/*}}/client.py" "$@"\n')
        command.chmod(0o755)
        listener.bind(f"{folder}/socket")
        listener.listen()
        with subprocess.Popen(
            [sys.executable, __file__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env={**os.environ, "LLM_USER_PATH": folder},
        ):
            listener.close()  # If the server dies, a call fails and doesn't wait.
            yield folder


def serve(listener):
    """Until stdin closes, as it does however the tests end."""
    gc.disable()
    from llm.cli import cli

    importlib.import_module("openai.resources.chat")  # The SDK leaves this to the first request.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if not os.fork():
                try:
                    client.sendall(bytes([call(cli, client)]))
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(0)


def call(cli, client):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    args, folder, variables = marshal.load(client.makefile("rb"))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv = ["llm", *args]
    try:
        cli(prog_name="llm")
    except SystemExit as stop:
        sys.stdout.flush()
        return stop.code or 0


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
