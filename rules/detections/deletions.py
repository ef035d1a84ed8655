"""Finds the files and folders that a command deletes."""

import re
from functools import lru_cache

from foundation.commands import decoded
from rules.detections.texts import clipped, path_text

_STATEMENT_END = re.compile(r"[;|&\r\n(){}]+")
# A shell's quoted argument is a command of its own.
_QUOTED_COMMAND = re.compile(r"""\s(?:[-/][ck]|-command)\s+(["'])(.*)\1""", re.IGNORECASE | re.DOTALL)
_WORD = re.compile(r""""[^"]*"|'[^']*'|\S+""")
_ERASERS = frozenset(("rm", "rmdir", "unlink", "shred", "srm", "del", "erase", "rd", "remove-item", "sdelete"))
# These only start the program that follows them.
_STARTERS = frozenset(
    ("sudo", "doas", "nice", "ionice", "nohup", "timeout", "env", "busybox", "sh", "bash", "cmd", "powershell", "pwsh")
)
_WINDOWS_SWITCH = re.compile(r"/[a-z](:\S+)?(/[a-z])*")
_TAKE_A_VALUE = frozenset(("-erroraction", "-ea", "-include", "-exclude", "-filter", "-n", "--iterations"))


@lru_cache(maxsize=2048)
def deleted_paths(command: str) -> tuple[str, ...]:
    """In lower case and with forward slashes. For `find -delete`, they are the folders that it searches."""
    text = _QUOTED_COMMAND.sub(r" ; \2", clipped(decoded(command)))
    statements = ([path_text(word) for word in _WORD.findall(part)] for part in _STATEMENT_END.split(text))
    return tuple(dict.fromkeys(path for words in statements for path in _deleted(words)))


def _deleted(words: list[str]) -> list[str]:
    names = [word.rpartition("/")[2].removesuffix(".exe") for word in words]
    for position, name in enumerate(names):
        arguments = words[position + 1 :]
        if name in _ERASERS:
            return _paths(arguments)
        if name == "find" and ("-delete" in arguments or not _ERASERS.isdisjoint(names)):
            return arguments[: next((at for at, word in enumerate(arguments) if word.startswith("-")), 0)]
        if names[0] not in _STARTERS:
            break
    return []


def _paths(arguments: list[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if word
        and not (word.startswith("-") or ">" in word or _WINDOWS_SWITCH.fullmatch(word))
        and not (before in _TAKE_A_VALUE or before.endswith(">"))
    ]
