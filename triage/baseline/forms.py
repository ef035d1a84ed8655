"""A value in ever finer forms, such as folder and file. Where the finest form churns, a coarser one is judged."""

import re
from functools import lru_cache

from wazuh_integration.addresses import address, is_inside
from wazuh_integration.event import ObjectKind

Forms = tuple[str, ...]

# A longer value is judged whole, as one form, so that nothing can hide in its tail.
_LONGEST = 4096
_HOME = re.compile(r"(/users/|/home/|/documents and settings/)(?!public/|default/|all users/)[^/\"]+")
_WORD = re.compile(r"[^\s\"']+")
# Ids, versions, dates and random suffixes. Addresses and long encoded strings are matched only to be kept.
_SERIAL = re.compile(
    r"(?<![\w.])(?P<address>\d{1,3}(?:\.\d{1,3}){3})(?![\w.])"
    r"|(?P<encoded>[a-z0-9+=]{80,})"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|s-1-5-21(?:-\d+)+|0x[0-9a-f]+"
    r"|(?<![a-z0-9])(?=[a-f]{0,15}\d)(?!\d{5}\b)[0-9a-f]{5,}(?![a-z0-9])|\d+(?:[._:-]\d+){2,}|\d{6,}"
)
_NUMBER = re.compile(r"(?<![\w.])(\d{1,3}(?:\.\d{1,3}){3}|[a-z0-9+=]{80,})(?![\w.])|\d+")
_STEM = re.compile(r"[\W_]*[a-z]{3,}(?=[-_\d#])")
_DOCUMENT = re.compile(
    r" ((?:[a-z]:)?/(?:[^/;|&]+/)+)[^/;|&]+(\.(?:docx?|xlsx?|pptx?|pdf|rtf|txt|csv|log|dcm|hl#|jpg|png))"
)
_DIGIT = re.compile(r"\d")


def _serial(found: re.Match[str]) -> str:
    if found["address"] and (not address(found[0]) or is_inside(found[0])):
        return "<inside>"
    return found[0] if found.lastgroup else "#"


def plain(text: str) -> str:
    """In lower case and with one kind of slash, without ids and without the name of a home folder."""
    text = _HOME.sub(r"\1<user>", text.lower().replace("\\", "/"))
    return _SERIAL.sub(_serial, text) if _DIGIT.search(text) else text


def without_numbers(text: str) -> str:
    return _NUMBER.sub(lambda found: found[1] or "#", text)


def _distinct(*forms: str) -> Forms:
    return tuple(dict.fromkeys(form for form in forms if form))


@lru_cache(maxsize=8192)
def program_form(path: str) -> str:
    """The whole path, since a system program's name in another folder is another program."""
    folder, slash, name = plain(path[:_LONGEST]).rpartition("/")
    return without_numbers(folder) + slash + re.sub(r"\d{3,}", "#", name)


@lru_cache(maxsize=8192)
def command_forms(command: str) -> Forms:
    """Any such document, the first two words, the first three, the command without its numbers, and the command."""
    if len(command) > _LONGEST:
        return (command,)
    exact = " ".join(_WORD.findall(plain(command)))
    shape = without_numbers(exact)
    # The path of the program can hold spaces, and is one word all the same.
    program, extension, rest = shape.partition(".exe ") if shape[1:3] == ":/" else ("", "", shape)
    words = [*([program + extension.rstrip()] if extension else program.split()), *rest.split(maxsplit=3)]
    return _distinct(_any_document(words, shape), " ".join(words[:2]), " ".join(words[:3]), shape, exact)


def _any_document(words: list[str], shape: str) -> str:
    """Where a program opens a file that is named right after it, the folder and the type of that file."""
    document = _DOCUMENT.fullmatch(shape, len(words[0])) if words else None
    return f"{words[0]} {document[1]}*{document[2]}" if document else ""


@lru_cache(maxsize=8192)
def object_forms(value: str, kind: ObjectKind) -> Forms:
    if kind is ObjectKind.PORT or len(value) > _LONGEST:
        return (value,)
    value = plain(value)
    if kind is ObjectKind.URL:
        path = without_numbers(value.partition("?")[0])
        return _distinct("/".join(path.split("/")[: 3 if "://" in path else 2]), path)
    if kind in (ObjectKind.FILE, ObjectKind.REGISTRY, ObjectKind.PROCESS):
        folder, slash, name = value.rpartition("/")
        parts = [*without_numbers(folder).split("/"), name] if slash else [name]
        depths = sorted({depth for depth in (3, len(parts) - 4, len(parts) - 2, len(parts) - 1) if depth > 1})
        # Generated names often share their first word.
        stem = ["/".join([*parts[:-1], word[0]])] if (word := _STEM.match(name)) else []
        return _distinct(*("/".join(parts[:depth]) for depth in depths if depth < len(parts)), *stem, "/".join(parts))
    return _distinct(without_numbers(value), value)


@lru_cache(maxsize=8192)
def other_forms(value: str) -> Forms:
    """For a field that fills no role. A message's first words say what kind it is, even where its rest churns."""
    value = plain(value[:256])
    shape = without_numbers(value)
    words = shape.split(maxsplit=2)
    return _distinct(*([words[0], " ".join(words[:2])] if len(words) > 2 else ()), shape, value)


def shape_of(forms: Forms) -> str:
    """Of `other_forms`, the whole value without its numbers."""
    return without_numbers(forms[-1]) if forms else ""


def is_generated(name: str) -> bool:
    """Whether the last part of a name holds an id or a serial number, so that a program made it up."""
    return "#" in plain(name[-_LONGEST:]).rpartition("/")[2]
