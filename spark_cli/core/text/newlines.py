"""Makes every line end in LF."""

from ...scanners.scan import NEWLINE, RETURN


class Newlines:
    """CRLF always ends a line. A lone CR does only if it ends the first, as in old Mac files."""

    def __init__(self) -> None:
        self.held = b""
        self._returns_end_lines: bool | None = None

    def feed(self, text: bytes) -> bytes:
        if self.held or RETURN in text:
            text = (self.held + text).replace(b"\r\n", b"\n")
            self.held = b"\r" if text.endswith(b"\r") else b""
            text = text.removesuffix(b"\r")
        if self._returns_end_lines is None and (NEWLINE in text or RETURN in text):
            self._returns_end_lines = RETURN in text.partition(b"\n")[0]
        return text.replace(b"\r", b"\n") if self._returns_end_lines else text
