"""Makes any chunks into valid UTF-8 that is split only between characters."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator

from .errors import SparkError, UnreadableInput

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CONVERT = "convert it to UTF-8 (iconv -f UTF-16 -t UTF-8)"
WITH_FLAG = "read it with --encoding utf-16"


def refuse_utf16(head: bytes, advice: str = _CONVERT) -> None:
    if head.startswith(_WIDE_MARKS):
        raise UnreadableInput(f"this is UTF-16; {advice}")


def check_encoding(name: str | None) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if name is None else name)
    except (LookupError, ValueError):
        raise SparkError(f"--encoding takes a name such as cp1252, not {name!r}") from None


def transcoded(chunks: Iterable[bytes], encoding: str | None) -> Iterator[bytes]:
    """Chunks in an encoding, which is UTF-8 unless one is named, as UTF-8 with no BOM."""
    lines = 0
    try:
        for number, text in enumerate(codecs.iterdecode(chunks, encoding or "utf-8")):
            yield (data := (text if number else text.removeprefix("\ufeff")).encode())
            lines += data.count(b"\n")
    except UnicodeError as error:
        place = ""
        if isinstance(error, UnicodeDecodeError):
            if not encoding:
                refuse_utf16(error.object, WITH_FLAG)
            lines += error.object.count(b"\n", 0, error.start)
            place = f" on line {lines + 1:,}"
        raise not_in_encoding(encoding, place) from None


def not_in_encoding(encoding: str | None, place: str = "") -> UnreadableInput:
    return UnreadableInput(
        f"it is not {encoding or 'UTF-8'} text{place}; "
        "name its encoding with --encoding, such as cp1252 or utf-16-le"
    )


class Cleaner:
    """Drops a BOM and replaces bad bytes.

    `warn` is called once, with the line of the first bad byte, after the text before that byte has
    been written. So the warning has the same place for any chunking.
    """

    def __init__(
        self, write: Callable[[bytes], None], warn: Callable[[int], None], for_utf16: str
    ) -> None:
        self._for_utf16 = for_utf16
        self._write = write
        self._warn = warn
        self._held = b""
        self._line = 1
        self._at_start = True
        self._errors = "strict"

    def feed(self, chunk: bytes, final: bool = False) -> None:
        data, self._held = self._held + chunk, b""
        if self._at_start:
            refuse_utf16(data, f"{_CONVERT}, or {self._for_utf16}")
            if not final and any(mark.startswith(data) for mark in (codecs.BOM_UTF8, *_WIDE_MARKS)):
                self._held = data
                return
            data, self._at_start = data.removeprefix(codecs.BOM_UTF8), False
        try:
            text, size = codecs.utf_8_decode(data, self._errors, final)
        except UnicodeDecodeError as error:
            self.feed(data[: error.start])
            self._warn(self._line)
            self._errors = "replace"
            self.feed(data[error.start :], final)
        else:
            self._held = data[size:]
            if size:
                self._line += data.count(b"\n")
                self._write(data[:size] if self._errors == "strict" else text.encode())


class Encoder:
    """Encodes pieces of text. A surrogate pair may span two; a lone one becomes U+FFFD."""

    def __init__(self) -> None:
        self._pairs = codecs.getincrementaldecoder("utf-16-le")("replace")
        self._may_hold_half = False

    def encode(self, text: str, final: bool = False) -> bytes:
        if not self._may_hold_half:
            try:
                return text.encode()
            except UnicodeEncodeError:
                self._may_hold_half = True
        return self._pairs.decode(text.encode("utf-16-le", "surrogatepass"), final).encode()

    def join_pairs(self, text: bytes) -> bytes:
        """`encode` for a text that was encoded with its surrogates let through."""
        return self.encode(text.decode(errors="surrogatepass"))
