"""Reads the backslashes of a loosely written string.

One bad escape shows that the model wasn't escaping at all. In such an object, what looks like
`\\f` or `\\t` is usually the start of a LaTeX command or of a folder's name.
"""

import re

from .refusal import require

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_MEANINGS = dict(zip("\"'\\/bfnrt", "\"'\\/\b\f\n\r\t", strict=True))
_OTHER_LANGUAGE = re.compile(r"x[0-9a-fA-F]{2}|U[0-9a-fA-F]{8}|\n")
_COMMAND = re.compile(
    r"""(?x)(?: t(?:imes|ext[a-z]*|heta|anh?|au|op?|riangle[a-z]*|frac|binom|ilde|herefore|ag|iny)
             | f(?:rac|orall|box|lat) | b(?:oxed|egin|inom|eta|ar|ig[a-z]*|mod|old[a-z]*|ullet|ot|f)
             | r(?:ight[a-z]*|ho|angle|ceil|floor|vert|Vert|brace|brack|m)
             | n(?:eq|abla|otin|mid|leq|geq|ewline|onumber|oindent|exists|subseteq|parallel)
           )(?![A-Za-z])"""
)
_COMMAND_IN_MATH = re.compile(r"(?:n(?:e|u|i|ot|eg)|[tr][a-z]+)(?![A-Za-z])")
_MATH_MARK = re.compile(r"\\[()\[\]]|(?<!\\)\$\$?(?!\d)")
_FOLDER = r"\\[\w$~(){}.-]{0,80}[\w$~)}](?: [A-Z(\d][\w().-]{0,40}){0,3}"
_PATH = re.compile(
    rf"(?:\b[A-Za-z]:|%\w{{1,40}}%|(?<![\w.])\.\.?|(?<!\S)\\)(?:{_FOLDER}){{1,40}}"
    r"|(?<![\w\\])\w{1,80}(?:\\[\w-]{1,80}){1,40}\.[A-Za-z]\w{0,3}\b"
)


def shows_no_escaping(body: str, is_markdown: bool) -> bool:
    """A bad escape shows it, and so does a LaTeX command that starts like a good one."""
    for escape in _ESCAPE.finditer(body):
        code, start = escape[1], escape.start(1)
        if code not in _MEANINGS and len(code) == 1 and not (is_markdown and code == "_"):
            return True
        if code in "bftr" and _COMMAND.match(body, start):
            return True
    return False


def unescape(body: str, is_markdown: bool, is_literal: bool) -> str:
    """With `is_literal`, the model wasn't escaping. With `is_markdown`, `\\_` stands for `_`."""
    in_paths = (
        {at for path in _PATH.finditer(body) for at in range(*path.span())} if is_literal else set()
    )

    def meaning(escape: re.Match[str]) -> str:
        code, start = escape[1], escape.start(1)
        if start in in_paths and code not in "\"'":
            return escape[0]
        if len(code) == 5:
            return chr(int(code[1:], 16))
        if is_markdown and code == "_":
            return code
        require(not _OTHER_LANGUAGE.match(body, start))
        is_command = is_literal and (code in "bf" or (code in "nrt" and _is_command(body, start)))
        return escape[0] if is_command else _MEANINGS.get(code, escape[0])

    text = _ESCAPE.sub(meaning, body)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_command(body: str, start: int) -> bool:
    if _COMMAND.match(body, start):
        return True
    if not _COMMAND_IN_MATH.match(body, start):
        return False
    marks = _MATH_MARK.findall(body, max(0, start - 400), start)
    return bool(marks) and (marks[-1] in ("\\(", "\\[") or sum("$" in m for m in marks) % 2 == 1)
