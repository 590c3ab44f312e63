"""Running a shell command and measuring it."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

SPARK = str(Path(sys.executable).with_name("spark"))


class Usage(NamedTuple):
    cpu: float
    wall: float
    code: int


def run(command):
    start = time.perf_counter()
    child = subprocess.Popen(command, shell=True, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, child.returncode)


def times(commands, rounds=5, measure="cpu"):
    """Each command's time in each round. They take turns, so that noise falls on all alike."""
    runs = [[run(command) for command in commands] for _ in range(rounds)]
    assert all(usage.code == 0 for usages in runs for usage in usages), commands
    return [[getattr(usage, measure) for usage in usages] for usages in zip(*runs, strict=True)]


def best(commands, rounds=5, measure="cpu"):
    return list(map(min, times(commands, rounds, measure)))


def ratios(ours, peer):
    """The range and the median of the ratios, round by round."""
    found = sorted(a / b for a, b in zip(ours, peer, strict=True))
    return f"{found[0]:.2f} to {found[-1]:.2f} x, median {median(found):.2f}"


def timed(command):
    """The command under GNU time, and a function that then gives its peak memory in bytes.

    A child forked from here would count this process's memory as its own.
    """
    descriptor, report = tempfile.mkstemp()
    os.close(descriptor)

    def peak():
        kilobytes = int(Path(report).read_text().split()[-1])
        os.unlink(report)
        return kilobytes * 1024

    return f"/usr/bin/time -f %M -o {report} {command}", peak


def peak_memory(command):
    command, peak = timed(command)
    assert run(command).code == 0
    return peak()
