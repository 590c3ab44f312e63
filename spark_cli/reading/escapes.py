"""Reads the backslashes of a string. Each string is judged by itself.

Models often forget to escape a backslash. JSON then reads `\\frac` as a form feed and `rac`, so
even a valid string may need repair.
"""

import re

from ..decoding import Pairs
from ..patterns import pattern
from .findings import Broken

# LaTeX commands that start like an escape, and may as well be one and a word. They count only in a
# formula or a string that has shown other LaTeX, and the shortest only after a blank or an opener.
_LIKELY = r"""(?: [bf][a-z]* | t(?:ext[a-z]*|anh?|au|op?)
    | r(?:ight|angle|vert|brace|brack|m) | n(?:eq|mid|leq|geq|ewline|exists|parallel)
    | (?<=[ $({=]\\)(?<!\$\$\\)n(?:e|u|i|ot|eg) )(?![A-Za-z])"""
# Those that are no word without their first letter. Then a backspace or a carriage return that
# starts a file's name, and a backspace before a word and another escape, as in `\bword\b`.
_SURE = r"""(?: t(?:imes|heta|riangle[a-z]*|frac|binom|ilde|herefore) | text[a-z]*(?=\{)
    | f(?:rac|orall|box) | b(?:oxed|egin|inom|eta|mod|ullet|igcup|igcap|oldsymbol|ar(?=\{))
    | r(?:ight(?:arrow|(?=[)\]|\\.]))|ho|ceil|floor|Vert) | n(?:abla|otin|onumber|subseteq)
    | [br][a-z]{2,40}(?=\.[a-z]{1,4}\b) | b[a-z]{3,40}(?=\\[bfnrt]) )(?![A-Za-z])"""
_ESCAPING = r"\\(?<!\\\\)(?:\\\\)*"  # A backslash that is not itself escaped.
# The first half of a surrogate pair with no second, or the second with no first.
_HALF_PAIR = r"u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!(?<!\\)\\u[dD][89abAB]..\\u[dD])[c-fC-F])"
HALF_PAIR = pattern(_ESCAPING + _HALF_PAIR)
# Valid JSON needs no repair unless it has one of those, or a folder on a drive, as in `C:\temp`.
SUSPECT = pattern(rf"""(?x) {_ESCAPING}
    (?: {_HALF_PAIR} | {_SURE} | {_LIKELY}[^"$]{{0,200}}\$ | (?<=\b[C-Z]:\\)[bfnrt] )""")

_ESCAPE = pattern(r"(?s)\\(u[0-9a-fA-F]{4}|.)")  # Its code is `u` and four digits, or a character.
_MEANINGS = dict(zip("\"'\\/bfnrt", "\"'\\/\b\f\n\r\t", strict=True))
# An escape of Python's or C's. Keeping its backslash would be as wrong as dropping it.
_FOREIGN = pattern(r"x[0-9a-fA-F]{2}|U[0-9a-fA-F]{8}|\n")
_HAS_SURE_COMMAND = pattern(rf"(?x){_ESCAPING}(?:{_SURE})")
_COMMAND = pattern(rf"(?x){_SURE}|{_LIKELY}")
# A formula between dollar signs. Unlike prices, single ones hug it, and no digit follows the last.
_FORMULA = pattern(r"\$\$[^$]{1,200}\$\$|\$[^\s$][^$]{0,200}(?<!\s)\$(?!\d)")
# A drive, unless it is likelier a label at the end of a line, as in "Option C:" or "for x:".
_DRIVE = r"\b[C-Zcd]:(?!\\n(?![a-z]{2}))"
# A Windows path: a drive, a variable or dots, and then folders, whose names may go on with
# capitalised words as `Program Files` does. With no such start, it must end in an extension.
_PATH = pattern(rf"""(?x) (?: {_DRIVE} | %\w+% | (?<!\S)\.\.? )
    (?: \\[\w$~(){{}}.-]{{0,80}}[\w$~)}}] (?:[ ][A-Z(\d][\w().-]{{0,40}}){{0,3}} ){{1,40}}
  | (?<![\w\\]) \w{{1,80}} (?:\\[\w-]{{1,80}}){{1,40}} \.[A-Za-z]\w{{0,3}}\b""")
# A path whose separators all pass for escapes may be only a label above some lines, as `A:` is.
# So it needs an extension, or two separators that aren't both `\n`, or to open the string or
# follow a word.
_VALID_PATH = pattern(rf"""(?x) {_DRIVE}
    (?= [\w.\\-]{{0,200}} (?:\\[bfrt][\w.-]*\\ | \\[\w.-]*\\[bfrt] | \.[A-Za-z]\w{{0,3}}\b) )
    (?:\\[\w.-]{{1,80}}){{1,40}} | (?:\A|(?<=[a-z][ ])) [C-Z]:\\[bfrt][a-z][\w.-]{{0,80}}""")


def unescape(body: str) -> tuple[str, bool]:
    """A string's value, and whether that took a repair."""
    codes = {code for code in _ESCAPE.findall(body) if len(code) == 1}
    has_bad_escape = not codes <= {*_MEANINGS, "_"}
    is_unescaped = has_bad_escape or bool(_HAS_SURE_COMMAND.search(body))
    in_paths = _inside(_PATH if is_unescaped else _VALID_PATH, body)
    in_formulas = _inside(_FORMULA, body)
    is_repaired = not codes.isdisjoint("'_")

    def meaning(escape: re.Match[str]) -> str:
        nonlocal is_repaired
        code, at = escape[1], escape.start(1)
        if at not in in_paths:
            if _FOREIGN.match(body, at):
                raise Broken("a bad escape in a string")
            if len(code) == 5:
                return chr(int(code[1:], 16))
            is_latex = is_unescaped or at in in_formulas
            if code == "_" and not is_latex:  # It is Markdown's escape.
                return code
            if code in _MEANINGS and not (is_latex and _COMMAND.match(body, at)):
                return _MEANINGS[code]
        is_repaired = True
        return escape[0]

    return Pairs().join(_ESCAPE.sub(meaning, body), final=True), is_repaired


def _inside(spans: re.Pattern[str], body: str) -> set[int]:
    return {at for span in spans.finditer(body) for at in range(*span.span())}
