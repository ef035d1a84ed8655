"""Brings commands, paths and names into the one spelling that our rules are written for."""

import re

from foundation.commands import decoded

LONGEST_TEXT = 4096
# Twice what Wazuh lets a whole event have.
_LONGEST_COMMAND = 131_072
_INNER_BACKSLASHES = re.compile(r"(?<=[^\s\\=])\\+")
_LEADING_BACKSLASHES = re.compile(r"\\{2,}")
_EXE = re.compile(r"\.exe\b")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_.:/-]")
# PowerShell ignores a backtick inside a word. Elsewhere, a Unix shell starts another command at one.
_NEW_STATEMENT = re.compile(r"[\r\n]+|(?<!\w)`|`(?!\w)")
_CONTINUED_LINE = re.compile(r" [\\`^]\r?\n")


def clipped(text: str, longest: int = LONGEST_TEXT) -> str:
    """The beginning and the end of a long text. Padding with spaces does not push anything out of view."""
    if len(text) > longest:
        text = " ".join(text.split())
    return text if len(text) <= longest else f"{text[: longest // 2]} {text[-longest // 2 :]}"


def path_text(text: str) -> str:
    """A path or command in lower case, with forward slashes, and without the quoting that can break up its words."""
    for mark in ('\\"', '"', "'", "^"):
        text = text.replace(mark, "")
    if "\\" in text:
        text = _LEADING_BACKSLASHES.sub("//", _INNER_BACKSLASHES.sub("/", text)).replace("\\", "/")
    return " ".join(text.lower().split())


def program_text(text: str) -> str:
    """`path_text` without `.exe`, which Windows lets a command leave out, and without PowerShell's backticks."""
    return _EXE.sub("", path_text(text)).replace("`", "")


def command_text(command: str) -> str:
    """`program_text` of a whole command or script, decoded, and with ` ; ` for each line break."""
    # Events that were forwarded as XML have their entities escaped twice.
    command = decoded(command).strip().replace("&gt;", ">").replace("&lt;", "<").replace("&amp;", "&")
    if "\n" in command or "\r" in command or "`" in command:
        command = _NEW_STATEMENT.sub(" ; ", _CONTINUED_LINE.sub(" ", command))
    return program_text(clipped(command, _LONGEST_COMMAND))


def word_text(text: str) -> str:
    """A name in lower case, followed by its separate words, so that `stop logging` finds `StopLogging`."""
    return " ".join(f"{text} ; {_WORD_BREAK.sub(' ', text)}".lower().split()) if text else ""
