"""The text model: how much a command, script, URL or operation reads like an attack.

It is a logistic regression on character 3- to 5-grams, with one set of weights for each kind of text. It knows how
attacks are spelled and not what they do, so a high score speaks against an alert and a low one says nothing.
"""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import lru_cache
from math import sqrt
from typing import NamedTuple
from urllib.parse import unquote_plus

import numpy as np
from numpy.typing import NDArray

from foundation.commands import decoded
from wazuh_integration.alert import Alert
from wazuh_integration.event import Family, ObjectKind

# Scores are scaled so that one in ten held-out harmless texts reaches the first, and one in a hundred the second.
ODD_TEXT, SUSPICIOUS_TEXT = 0.25, 0.5

_BITS = 18
BUCKETS = 1 << _BITS
# A long text is scored by its worst piece, so that neither its length nor harmless padding moves the score.
_PIECE, _STRIDE, _LONGEST = 320, 256, 8192
_GRAM_MASKS = np.array([[(1 << 8 * length) - 1] for length in (3, 4, 5)], np.uint64)
_MIXER, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - _BITS)


class Kind(IntEnum):
    COMMAND = 0
    URL = 1
    OPERATION = 2


class Text(NamedTuple):
    kind: Kind
    words: str


_NAMES_OPERATIONS = frozenset((Family.CLOUD, Family.CONTAINER, Family.OTHER))


def text_of(alert: Alert) -> Text | None:
    """The alert's command or script, or else its URL, or else the name of its operation."""
    event = alert.event
    if event.command:
        return Text(Kind.COMMAND, event.command)
    if event.object and event.object_kind is ObjectKind.URL:
        return Text(Kind.URL, event.object)
    if event.family in _NAMES_OPERATIONS and event.action[:1].isalpha() and not event.logon:
        return Text(Kind.OPERATION, event.action)
    return None


# Stored weights depend on every step of `normalised` and `buckets`: changing one needs a new format of bundle.
def _replacer(*steps: tuple[str, str]) -> Callable[[str], str]:
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in steps]

    def replace(text: str) -> str:
        for pattern, replacement in compiled:
            text = pattern.sub(replacement, text)
        return text

    return replace


_without_names = _replacer(
    (r"\b\d{1,3}(?:\.\d{1,3}){3}\b", "#.#"),
    (r"[a-z0-9+/]{96,}=*", "~~~"),
    # Any number of several digits, and the hexadecimal around it: versions, ports, hashes and temporary names.
    (r"\b[0-9a-f]{8,}(?:-[0-9a-f]{4,})*\b|\d\d+", "0"),
    (r"(/users/|/home/)(?!public)[^/ ]+", r"\1_"),
    (r"//[a-z][\w.-]*", "//_"),
)
_without_style = _replacer(
    (r"\b\w:/windows/sys(?:tem0|wow0)/(?:windowspowershell/v1\.0/|wbem/)?|(?<!\S)(?:/usr)?/s?bin/", ""),
    (r"((?<!\S)[\w-]+)\.exe\b", r"\1"),
    (r"^(?:sudo |cmd /c |powershell -c(?:ommand)? |(?:ba)?sh -c )+", ""),
    (r"\bhkey_local_machine\b", "hklm"),
    (r"\bhkey_current_user\b", "hkcu"),
)
_INNER_BACKSLASHES = re.compile(r"\\(?<=[^\s\\=]\\)\\*")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]")
_MANY_ESCAPES = 4


def _command(words: str) -> str:
    words = decoded(words).lower()
    # Escapes break up words to hide them. The words are put together again, and one mark says that they were hidden.
    mark = " ^^^" if words.count("^") + words.count("`") >= _MANY_ESCAPES else ""
    for quoting in ('\\"', '"', "'", "^", "`"):
        words = words.replace(quoting, "")
    words = _INNER_BACKSLASHES.sub("/", words).replace("\\\\\\\\", "//").replace("\\", "/")
    return _without_style(_without_names(" ".join(words.split()))) + mark


def _url(words: str) -> str:
    return _without_names(unquote_plus(unquote_plus(words)).lower().replace("\\", "/"))


def _operation(words: str) -> str:
    return " ".join(_WORD_BREAK.sub(" ", words).lower().split())


_NORMALISERS = _command, _url, _operation


def normalised(text: Text) -> str:
    """Decoded, and without what tells one site or author from another: names, numbers, quoting and wrappers."""
    words = text.words
    if len(words) > _LONGEST:
        words = " ".join(words.split())
        words = words if len(words) <= _LONGEST else f"{words[: _LONGEST // 2]} {words[-_LONGEST // 2 :]}"
    return _NORMALISERS[text.kind](words)


def buckets(words: str) -> Iterator[NDArray[np.intp]]:
    """For each piece of a normalised text, the distinct hashes of its n-grams."""
    data = f" {words} ".encode(errors="replace")
    # The eight bytes from each position, as one number. Masking it leaves the n-gram that starts there.
    starts = np.ndarray(len(data), "<u8", data + bytes(7), strides=(1,))
    hashes = (((starts & _GRAM_MASKS) * _MIXER) >> _SHIFT).astype(np.intp)
    last = max(len(data) - _PIECE, 0)
    for start in (*range(0, last, _STRIDE), last):
        piece = hashes[:, start : start + _PIECE].flatten()
        piece.sort()
        yield np.append(piece[:1], piece[1:][piece[1:] != piece[:-1]])


class TextModel:
    """The weights are whole numbers, so a text gets the same score on every machine and in any batch."""

    def __init__(self, weights: NDArray[np.int8], lines: NDArray[np.float64]) -> None:
        """For each kind of text: a weight for each bucket, and the slope and intercept that turn sums into scores."""
        if weights.dtype != np.int8 or (weights.shape, lines.shape) != ((len(Kind), BUCKETS), (len(Kind), 2)):
            raise ValueError("its arrays have the wrong shape or type")
        if not np.isfinite(lines).all():
            raise ValueError("its scale is not a number")
        self.weights, self.lines = weights, lines
        self._lines: list[list[float]] = lines.tolist()
        self._remembered = lru_cache(maxsize=8192)(self._score)

    def score(self, text: Text | None) -> float:
        """From 0 to 1, and 0 for no text. See `ODD_TEXT` and `SUSPICIOUS_TEXT` for what a score means."""
        if text is None:
            return 0.0
        return self._remembered(text) if len(text.words) <= _LONGEST else self._score(text)

    def margin(self, text: Text) -> float:
        """The regression's sum for the text's worst piece, before it is scaled."""
        weights = self.weights[text.kind]
        return max(int(weights[piece].sum()) / sqrt(len(piece)) for piece in buckets(normalised(text)))

    def _score(self, text: Text) -> float:
        slope, intercept = self._lines[text.kind]
        return round(min(max(slope * self.margin(text) + intercept, 0.0), 1.0), 4)
