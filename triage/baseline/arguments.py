"""Splits a command into arguments, so that each is compared with what its own place in the command has held before."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from foundation.commands import decoded
from triage.baseline.forms import Forms, object_forms, plain, without_numbers
from wazuh_integration.event import ObjectKind

# Of a longer script only the opening is compared. Its destinations and deletions are found in all of it.
_MOST_ARGUMENTS, _LONGEST = 24, 2048
# A program takes its verbs first, as in `net user` or `docker exec`. Later words are mostly names.
_VERBS = 1
# A quoted path is one argument. Any other quoted text may be a command of its own, and is split like one.
_ARGUMENT = re.compile(r""""((?:[a-z]:|%\w+%)?/(?:[^" ]| (?![-/|&>]))*)"|([^\s"'(){}\[\],;|&=]+)""")
_SWITCH = re.compile(r"(--?[a-z][\w-]*|/[a-z?][a-z-]{0,19})(?::(.*))?")
_WORD = re.compile(r"[a-z][a-z.:-]*")
_PROGRAM = re.compile(r".*\.(?:exe|com|bat|cmd|ps1|vbs|js|hta|dll|sh|py|pl)")


class Part(Enum):
    """What a difference in an argument means."""

    # A program, script, verb or switch. A new one is new behaviour.
    FORM = "form"
    # A file, a name or a number. A new one is only a new value.
    VALUE = "value"
    # An outside destination, a bucket, or a folder in which something is deleted.
    TARGET = "target"


class Argument(NamedTuple):
    part: Part
    # The program, with the switch that the argument follows and its distance from that.
    place: str
    forms: Forms


_CUT = Argument(Part.VALUE, "rest", ("cut",))


@lru_cache(maxsize=4096)
def arguments_of(command: str) -> tuple[Argument, ...]:
    """After decoding. The first is the program."""
    text = decoded(command)
    words = [quoted or bare for quoted, bare in _ARGUMENT.findall(plain(text[:_LONGEST]))]
    if not words:
        return ()
    program = without_numbers(words[0].rpartition("/")[2].removesuffix(".exe"))
    found = [Argument(Part.FORM, "", (program,))]
    switch, distance = "", 0
    for word in words[1:_MOST_ARGUMENTS]:
        if named := _SWITCH.fullmatch(word):
            switch, distance, word = without_numbers(named[1]), 0, named[2]
            found.append(Argument(Part.FORM, f"{program} switch", (switch,)))
        if word:
            distance += 1
            found.append(_argument(word, f"{program} {switch} {distance}", distance <= _VERBS))
    is_cut = len(words) > _MOST_ARGUMENTS or len(text) > _LONGEST
    return (*found, _CUT) if is_cut else tuple(found)


def is_whole(arguments: tuple[Argument, ...]) -> bool:
    return _CUT not in arguments


def _argument(word: str, place: str, may_be_verb: bool) -> Argument:
    if "/" in word:
        forms = object_forms(word, ObjectKind.URL if "://" in word else ObjectKind.FILE)
        return Argument(Part.FORM if _PROGRAM.fullmatch(word) else Part.VALUE, place, forms[-3:])
    is_form = _PROGRAM.fullmatch(word) or (may_be_verb and _WORD.fullmatch(word))
    return Argument(Part.FORM if is_form else Part.VALUE, place, (without_numbers(word),))


def form_of(arguments: tuple[Argument, ...]) -> str:
    """The command without its values. Of a script in a folder, which may be a temporary one, the name is kept."""
    return " ".join(each.forms[-1].rpartition("/")[2] for each in arguments if each.part is Part.FORM)


def deletion(path: str) -> Argument:
    """The folder in which a path is deleted, together with the first word of a generated name."""
    forms = object_forms(path.rstrip("/*") or path, ObjectKind.FILE)
    return Argument(Part.TARGET, "deletes in", forms[-2:-1] or ("/",))
