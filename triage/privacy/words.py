"""Splits text into words, in any script, and tells everyday words from those that could name a person."""

import html
import re
import unicodedata
from collections.abc import Iterator
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from triage.privacy.allow_lists import allow_list

MASK = "[withheld]"

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese, Japanese and Korean join words, so each character counts as one.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30fa\u30fc-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED += "\U00020000-\U0003ffff"
# Accents and vowel signs, which Python does not count as letters.
_SIGNS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0dff"
# It takes milliseconds to compile, and most sites never need it.
_RUN = f"[{_UNSPACED}]|(?:[^\\W_{_UNSPACED}]|[{_SIGNS}])+"
_ASCII_RUN = re.compile("[A-Za-z0-9]+")
# The first word of a text, where no escape can have changed it.
_FIRST_RUN = re.compile(r"""["'{(\[ ]*([A-Za-z0-9]+)[ :.,_-]""")
_ASCII_PIECE = re.compile("[0-9]+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PIECE = re.compile(r"\d+|\D+")
_ESCAPE = re.compile(r"\\{1,4}u([0-9a-fA-F]{4})|(?:\\{1,4}x[0-9a-fA-F]{2})+")
# Normalising sorts the accents of a letter, which takes quadratic time if it has thousands.
_PILE_OF_SIGNS = re.compile(r"[^\w\x00-\x7f]{32,}")
LONGEST_WORD = 64

_PREFIXES = ("", "un", "re", "de", "dis", "non", "pre", "mis", "sub", "anti", "auto")
# Each ending, with what it may have replaced.
_ENDINGS = {
    "s": ("",),
    "es": ("",),
    "ies": ("y",),
    "ied": ("y",),
    "ed": ("", "e"),
    "ing": ("", "e"),
    "ings": ("", "e"),
    "ly": ("",),
    "ally": ("",),
    "able": ("", "e"),
    "ment": ("",),
    "ion": ("", "e"),
    "ions": ("", "e"),
    "ation": ("", "e"),
}


class Kind(Enum):
    EVERYDAY = "everyday"
    # An everyday word that is a personal name too, such as "page".
    ALSO_NAME = "also a name"
    NUMBER = "number"
    UNKNOWN = "unknown"


class Word(NamedTuple):
    start: int
    end: int
    # In lower case and without accents, for comparing.
    folded: str
    kind: Kind


def unescaped(text: str) -> str:
    """Undoes the escapes of URLs, HTML and JSON, since a value may be escaped in one place and not in another."""
    if "%" in text:
        text = unquote(unquote(text))
    if "&" in text:
        text = html.unescape(text)
    if "\\" in text:
        if "\\u" in text or "\\x" in text:
            text = _ESCAPE.sub(_escaped_character, text)
        text = text.replace("\\\\", "\\")
    if text.isascii():
        return text
    text = _PILE_OF_SIGNS.sub(" ", text)
    # The trip through UTF-16 joins the two halves in which JSON writes a rare character.
    return unicodedata.normalize("NFKC", text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _escaped_character(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    return bytes.fromhex(re.sub(r"\\+x", "", escape[0])).decode(errors="replace")


def fold(text: str) -> str:
    text = text.casefold()
    if text.isascii():
        return text
    return "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))


def _stems(word: str) -> Iterator[str]:
    yield word
    for ending, replaced in _ENDINGS.items():
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= 3:
            yield from (stem + letters for letters in replaced)
            if stem[-1] == stem[-2]:
                yield stem[:-1]


@cache
def _listed() -> frozenset[str]:
    return frozenset().union(*map(allow_list, ("everyday_words", "programs", "system_names", "security_products")))


@lru_cache(maxsize=16384)
def kind_of(folded: str) -> Kind:
    if folded.isdigit():
        return Kind.NUMBER
    if folded in allow_list("also_names"):
        return Kind.ALSO_NAME
    if folded in _listed():
        return Kind.EVERYDAY
    if not folded.isalpha():
        return Kind.UNKNOWN
    everyday = allow_list("everyday_words")
    roots = (folded.removeprefix(prefix) for prefix in _PREFIXES if folded.startswith(prefix))
    known = any(stem in everyday for root in roots if len(root) >= 4 for stem in _stems(root))
    return Kind.EVERYDAY if known or _is_compound(folded) else Kind.UNKNOWN


def _is_compound(word: str) -> bool:
    """Such as "eventlog". Many surnames are compounds too, but of words that are names themselves."""
    everyday, names = allow_list("everyday_words"), allow_list("also_names")
    halves = ((word[:cut], word[cut:]) for cut in range(4, len(word) - 2))
    return any(first in everyday and rest in everyday and names.isdisjoint((first, rest)) for first, rest in halves)


@lru_cache(maxsize=16384)
def _pieces(run: str) -> tuple[Word, ...]:
    """A known word such as "IPv4" stays whole. Any other is split where its case changes or its digits begin."""
    if (kind := kind_of(folded := fold(run))) is not Kind.UNKNOWN:
        return (Word(0, len(run), folded, kind),)
    pieces = (_ASCII_PIECE if run.isascii() else _PIECE).finditer(run)
    return tuple(Word(*piece.span(), fold(piece[0]), kind_of(fold(piece[0]))) for piece in pieces)


def _runs(text: str) -> re.Pattern[str]:
    return _ASCII_RUN if text.isascii() else re.compile(_RUN)


def _pieces_of(run: str) -> tuple[Word, ...]:
    """A hash or a blob of encoded data counts as one word, and is kept out of the caches."""
    return _pieces(run) if len(run) <= LONGEST_WORD else (Word(0, len(run), fold(run), Kind.UNKNOWN),)


def words_in(text: str) -> list[Word]:
    return [
        Word(run.start() + start, run.start() + end, folded, kind)
        for run in _runs(text).finditer(text)
        for start, end, folded, kind in _pieces_of(run[0])
    ]


def folded_words(text: str) -> tuple[str, ...]:
    """The same words as `words_in`, faster, for text that is only compared."""
    words: list[str] = []
    for run in _runs(text).findall(text):
        words += _folded_pieces(run) if len(run) <= LONGEST_WORD else (fold(run),)
    return tuple(words)


@lru_cache(maxsize=16384)
def _folded_pieces(run: str) -> tuple[str, ...]:
    if not run.isascii():
        return tuple(word.folded for word in _pieces(run))
    if len(pieces := _ASCII_PIECE.findall(run)) == 1 or _is_known(run):
        return (run.lower(),)
    return tuple(map(str.lower, pieces))


def may_stand_in(text: str, squeezed: str) -> bool:
    """False only if the text's words are surely not among these, which are folded and joined without spaces."""
    if (first := _FIRST_RUN.match(text)) and first[1].lower() not in squeezed:
        return False
    text = unescaped(text)
    return not text.isascii() or all(run[0].lower() in squeezed for run in _ASCII_RUN.finditer(text))


def _is_known(run: str) -> bool:
    return kind_of(run.lower()) is not Kind.UNKNOWN if run.isalpha() else run.lower() in _listed()


def with_masks(text: str, words: list[Word], hidden: list[bool]) -> str:
    """Hidden words that follow each other get one mask between them."""
    parts, end = [], 0
    for n, word in enumerate(words):
        if hidden[n]:
            if not (n and hidden[n - 1]):
                parts += [text[end : word.start], MASK]
            end = word.end
    return "".join(parts) + text[end:]
