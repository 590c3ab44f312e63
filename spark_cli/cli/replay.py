"""`spark replay`."""

import json
import time
from collections.abc import Iterator
from itertools import chain
from typing import Annotated, BinaryIO

from typer import Argument, Option

from ..errors import SparkError
from ..sinks.files import display_name, naming, open_input, write_stdout
from .overlap import refuse_overlap

_CHUNK_SIZE = 4
_DELAY = 0.02
_LONGEST_SLEEP = 86_400


def replay(
    file: Annotated[str, Argument(metavar="FILE", help="A saved reply or transcript; - is stdin.")],
    chunk_size: Annotated[
        int | None,
        Option(metavar="N", min=1, help=f"Bytes in a chunk. Default: {_CHUNK_SIZE}."),
    ] = None,
    delay: Annotated[
        float | None,
        Option(metavar="SECONDS", min=0, help=f"Time between chunks. Default: {_DELAY}."),
    ] = None,
    speed: Annotated[float, Option(metavar="FACTOR", help="Go this many times as fast.")] = 1,
) -> int:
    """Play a saved reply back bit by bit, as if llm were printing it.

    The bytes are never changed. A transcript's lines go out when they first came, unless
    --chunk-size or --delay says otherwise.

    \b
    Examples:
      spark replay reply.txt | spark parse
      spark replay --speed 4 transcript.jsonl | spark parse
    """
    if not speed > 0:
        raise SparkError("--speed must be more than 0")
    refuse_overlap([file])
    with open_input(file) as source:
        start = time.monotonic()
        for due, chunk in _timed_chunks(source, display_name(file), chunk_size, delay):
            if (wait := start + due / speed - time.monotonic()) > 0:
                time.sleep(min(wait, _LONGEST_SLEEP))
            write_stdout(chunk)
    return 0


def _timed_chunks(
    source: BinaryIO, name: str, size: int | None, delay: float | None
) -> Iterator[tuple[float, bytes]]:
    """Each chunk, with the seconds from the start at which it is due."""
    with naming("read", name):
        head = b""
        while not head.decode("utf-8-sig", "replace").strip() and (
            line := source.readline(1 << 24)
        ):
            head += line
        if size or _time_of(head) is None:
            size, delay = size or _CHUNK_SIZE, _DELAY if delay is None else delay
        due = latest = 0.0
        for line in chain([head], source) if size is None else _blocks(head, source, size):
            if delay is None and (at := _time_of(line)) is not None:
                due, latest = due + max(0, at - latest), at  # Joined transcripts start again at 0.
            yield due, line
            due += delay or 0


def _blocks(head: bytes, source: BinaryIO, size: int) -> Iterator[bytes]:
    whole = len(head) - len(head) % size
    for start in range(0, whole, size):
        yield head[start : start + size]
    chunk = head[whole:]
    while chunk := chunk + source.read(min(size - len(chunk), 1 << 24)):
        yield chunk
        chunk = b""


def _time_of(line: bytes) -> float | None:
    """The `t` of a transcript's line."""
    try:
        event = json.loads(line)
        return float(event["t"]) if "type" in event else None
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None
