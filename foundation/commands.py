"""Undoes the encoding of command lines, which management agents use as often as intruders do."""

import re
from binascii import a2b_base64
from functools import lru_cache

_LONGEST, _DEEPEST = 65_536, 3
# Any long run of base64, and a short one where PowerShell's -EncodedCommand announces it.
_BASE64 = re.compile(
    r"(?P<switch>\s[-/][eE][a-zA-Z]{0,13}\s+['\"]?)?"
    r"(?<![A-Za-z0-9+/])(?P<text>(?(switch)[A-Za-z0-9+/]{8,}|[A-Za-z0-9+/]{20,}))={0,2}"
)
_NOT_TEXT = re.compile(r"[^\t\n\r -~]")
# Scripts hold the odd accent or quotation mark. Bytes that only happen to decode are mostly something else.
_MOST_ODD = 0.05


def _plain(found: re.Match[str]) -> str:
    text = found["text"]
    # A log may have cut the text anywhere.
    data = a2b_base64(text[: len(text) - (len(text) % 4 == 1)] + "==")
    plain = data.decode("utf-16-le" if data[1:4:2] == b"\0\0" else "utf-8", "replace").rstrip("\ufffd")
    is_text = len(_NOT_TEXT.findall(plain)) <= _MOST_ODD * len(plain) and len(plain) * 3 >= len(data)
    return (found["switch"] or "") + plain if is_text else found[0]


@lru_cache(maxsize=1024)
def decoded(command: str) -> str:
    """The command with each piece of base64 that holds text replaced by that text, also where they are nested."""
    head, tail = command[:_LONGEST], command[_LONGEST:]
    for _ in range(_DEEPEST):
        if head == (head := _BASE64.sub(_plain, head)):
            break
    return head + tail
