"""Bytes to text, for every input. A BOM decides the encoding, or else the name that was given."""

import codecs
import io
from collections.abc import Iterable, Iterator

import webencodings

from .errors import SparkError, UnreadableInput

BAD_BYTES = "\udcff"
"""Stands where bytes didn't decode. No text that did decode has half a surrogate pair."""

codecs.register_error("spark", lambda error: (BAD_BYTES, getattr(error, "end", 0)))


def check_encoding(name: str | None) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if name is None else name)
    except (LookupError, ValueError):
        raise SparkError(f"--encoding takes a name such as cp1252, not {name!r}") from None


class Decoder:
    """Takes chunks that are split anywhere, and gives text in which `BAD_BYTES` may stand."""

    def __init__(self, encoding: str | None = None) -> None:
        codec = codecs.lookup(encoding or "utf-8")
        named = webencodings.Encoding(codec.name, codec)
        self._decoder = webencodings.IncrementalDecoder(named, errors="spark")

    def decode(self, chunk: bytes, final: bool = False) -> str:
        try:
            text: str = self._decoder.decode(chunk, final)
        except UnicodeError:  # Python's utf-16 raises this by itself if there is no BOM.
            return BAD_BYTES
        return text

    def why_bad(self, line: int) -> str:
        name = self._decoder.encoding.name.upper() if self._decoder.encoding else "such"
        return (
            f"it is not {name} text on line {line:,}; "
            "name its encoding with --encoding, such as cp1252 or utf-16-le"
        )

    def texts(self, chunks: Iterable[bytes]) -> Iterator[str]:
        yield from map(self.decode, chunks)
        yield self.decode(b"", final=True)


def decoded(chunks: Iterable[bytes], encoding: str | None = None) -> Iterator[str]:
    """The text up to any bytes that don't decode. There it raises `UnreadableInput`."""
    decoder, line = Decoder(encoding), 1
    for text in decoder.texts(chunks):
        good, bad, _ = text.partition(BAD_BYTES)
        line += good.count("\n")
        if good:
            yield good
        if bad:
            raise UnreadableInput(decoder.why_bad(line))


def lines_of(texts: Iterable[str]) -> Iterator[str]:
    """Lines with their endings, be those LF, CRLF or CR."""
    held: list[str] = []
    for text in texts:
        held.append(text)
        if "\n" in text or "\r" in text:
            lines = io.StringIO("".join(held), newline="").readlines()
            held = [] if lines[-1].endswith("\n") else [lines.pop()]
            yield from lines
    yield from io.StringIO("".join(held), newline="")


def newlines() -> io.IncrementalNewlineDecoder:
    """Its `decode` makes every line of a text end in LF."""
    return io.IncrementalNewlineDecoder(None, translate=True)


class Pairs:
    """Joins surrogate pairs, which may span two pieces of text. A lone half becomes U+FFFD."""

    _half = ""

    def join(self, text: str, final: bool = False) -> str:
        if self._half:
            text, self._half = self._half + text, ""
        if text.isascii():
            return text
        if "\ud800" <= text[-1] <= "\udbff" and not final:
            text, self._half = text[:-1], text[-1]
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
