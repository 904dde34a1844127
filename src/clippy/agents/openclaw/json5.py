"""Reading JSON5, by respelling it as JSON. OpenClaw's own reader takes seconds to start."""

import json
import re

_TOKEN = re.compile(
    r"""(?P<gap>[\s\ufeff]+|//[^\n\r]*|/\*.*?\*/)
    |(?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')
    |(?P<word>[\w$+.\\-]+)
    |(?P<unclosed>(?:/\*|["']).*)  # taken whole, or each one after it would search to the end again
    |.""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r\n|.)", re.DOTALL)
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True)) | dict.fromkeys(("\r\n", *"\n\r\u2028\u2029"), "")


def loads(text: str) -> object:
    """Raises ValueError."""
    tokens = [token for token in _TOKEN.finditer(text) if token.lastgroup != "gap"]
    following = [*(token[0] for token in tokens[1:]), ""]
    return json.loads(" ".join(map(_respell, tokens, following)))


def _respell(token: re.Match[str], following: str) -> str:
    text = token[0]
    if token.lastgroup == "unclosed":
        raise ValueError("a comment or a string is not closed")
    if token.lastgroup == "string":
        return _quote(text[1:-1])
    if token.lastgroup != "word":
        return "" if text == "," and following in ("}", "]") else text
    if following == ":":
        return _quote(text)
    if text in ("true", "false", "null"):
        return text
    return json.dumps(int(text, 0) if "x" in text.lower() or text.lstrip("+-").isdecimal() else float(text))


def _quote(text: str) -> str:
    def unescape(found: re.Match[str]) -> str:
        code = found[1]
        return chr(int(code[1:], 16)) if len(code) > 2 else _ESCAPED.get(code, code)

    return json.dumps(_ESCAPE.sub(unescape, text))
