"""Masks the values that Wazuh has pasted into a description, and leaves the rule's own wording.

An alert does not say which part of its description was pasted. A paste may also be cut off, escaped differently,
joined to other text or only part of a field. So the description is compared with the withheld fields word by word,
and a shared word is masked unless it belongs to the everyday language of rules.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise, repeat

from triage.privacy.allow_lists import allow_list
from triage.privacy.hosts import is_address
from triage.privacy.paths import merge_masks, redact_path, redact_url
from triage.privacy.withheld import BUILT_IN_ACCOUNTS, HEAD, Phrase, Withheld, is_telling, may_be_a_name, phrase_of
from triage.privacy.words import MASK, Kind, may_stand_in, unescaped, words_in

# Fields that hold a code or one of a few fixed words. A short number or an everyday word in one names nobody.
_CODED_FIELD = re.compile(
    r"""(?: id|code|type|status|state|result|level|severity|priority|action|operation|category|class|mode|version
          | port|count|size|score|method|workload|source|product|task|error|proto|protocol|reason|bytes|name
        )s?$""",
    re.IGNORECASE | re.VERBOSE,
)
_ADDRESS_FIELD = re.compile(r"ip|addr|src|dst|host|location", re.IGNORECASE)
_PATH_START = re.compile(r"/[\w.~%-]|[a-z]:\\|\\+\w|hk(?:ey_\w+|lm|cu|cr|u)\\", re.IGNORECASE)
_LOCATION = re.compile(
    r"""\b[a-z]{2,8}://[^\s"']+
      | (?<![^\s"'(=:\[])(?:/[\w.~%-]|[a-z]:\\|\\\\)[^\s"']*
      | (?<![\w.+-])[\w.+-]+@[\w.-]+""",
    re.IGNORECASE | re.VERBOSE,
)
_REFERENCE = re.compile(r"\bCVE-\d{4}-\d{4,7}\b|\bT1\d{3}(?:\.\d{3})?\b")
_LONGEST_DESCRIPTION, _SHORT = 1024, 20


def mask(description: str, withheld: Withheld, public: Iterable[str] = ()) -> str:
    """`public` has the values that the card shows anyway."""
    return _Description(description, withheld, public).masked()


class _Wording:
    """A description, and where values stand in it. Many alerts share their description and most of their values."""

    def __init__(self, text: str) -> None:
        self.text, self.words = text, tuple(words_in(text))
        self.folded = tuple(word.folded for word in self.words)
        # The positions of the words that are no everyday ones.
        self.unusual = frozenset(n for n, word in enumerate(self.words) if word.kind is not Kind.EVERYDAY)
        self._spaced, self._squeezed = f" {' '.join(self.folded)} ", "".join(self.folded)

    def places_of(self, value: str) -> tuple[range, ...]:
        """Where the description holds the whole value."""
        # Splitting a long value into words is slow, and its first word mostly shows that it was not pasted.
        return self._places(phrase_of(value)) if len(value) < _SHORT or may_stand_in(value, self._squeezed) else ()

    def words_of(self, value: str) -> frozenset[int]:
        """The positions of the words that the description shares with a value that is shown.

        A number is public only as part of the shown value, since an address and a birth date share their digits.
        """
        phrase = phrase_of(value)
        words = {word for word in phrase if not word.isdigit()}
        return frozenset(n for n, word in enumerate(self.folded) if word in words).union(*self._places(phrase))

    def _places(self, phrase: Phrase) -> tuple[range, ...]:
        if not phrase or f" {phrase[0]} " not in self._spaced or f" {' '.join(phrase)} " not in self._spaced:
            return ()
        size, folded = len(phrase), self.folded
        return tuple(range(n, n + size) for n in range(len(folded)) if folded[n : n + size] == phrase)


_wording = lru_cache(maxsize=512)(_Wording)
# Values that are shown are short.
_words_of = lru_cache(maxsize=8192)(_Wording.words_of)


@lru_cache(maxsize=2048)
def _holds_addresses(path: str) -> bool:
    return _ADDRESS_FIELD.search(path) is not None


class _Description:
    def __init__(self, description: str, withheld: Withheld, public: Iterable[str]) -> None:
        self._wording = wording = _wording(unescaped(description)[:_LONGEST_DESCRIPTION])
        self._text, self._words, self._folded = wording.text, wording.words, wording.folded
        self._withheld = withheld
        self._hidden = [False] * len(self._words)
        self._public = self._public_words(public)

    def masked(self) -> str:
        self._hide_whole_values()
        if not self._wording.unusual <= self._public:
            self._hide_parts_of_values()
        self._hide_neighbours()
        return self._written()

    def _public_words(self, public: Iterable[str]) -> set[int]:
        addresses = [value for path, value in self._withheld.values if _holds_addresses(path) and is_address(value)]
        values = filter(None, {*public, *addresses, *_REFERENCE.findall(self._text)})
        return set().union(*map(_words_of, repeat(self._wording), values))

    def _hide_whole_values(self) -> None:
        """A pasted value goes whole, with its everyday words."""
        personal, seen = {path for path, _ in self._withheld.personal}, set()
        # Everyday words alone count as a paste only where they come from a personal field.
        is_everyday = self._wording.unusual <= self._public
        for path, value in self._withheld.personal if is_everyday else self._withheld.values:
            if (places := self._wording.places_of(value)) and (path, places) not in seen:
                seen.add((path, places))
                for place in places:
                    if self._is_paste(place, path, value, path in personal):
                        self._hidden[place.start : place.stop] = [True] * len(place)

    def _is_paste(self, place: range, path: str, value: str, personal: bool) -> bool:
        kinds = [self._words[n].kind for n in place if n not in self._public]
        if not kinds or value.lower() in BUILT_IN_ACCOUNTS or (len(value) == 1 and value.isascii()):
            return False
        digits = sum(len(self._folded[n]) for n in place if self._words[n].kind is Kind.NUMBER)
        if Kind.UNKNOWN in kinds or (Kind.NUMBER in kinds and digits >= 4):
            return True
        if personal:
            is_verbatim = unescaped(value).strip() in self._text
            return Kind.ALSO_NAME in kinds or (is_verbatim and value not in allow_list("programs"))
        # What is left could be the rule's own wording: "Office 365", "Block".
        is_name = all(kind is Kind.ALSO_NAME for kind in kinds) and len(kinds) == len(place)
        if is_name and len(place) > 1:
            return True
        is_number = digits > 1 and all(kind is Kind.NUMBER for kind in kinds) and len(kinds) == len(place)
        return (is_number or (is_name and self._is_capital(place.start))) and not _CODED_FIELD.search(path)

    def _hide_parts_of_values(self) -> None:
        withheld = self._withheld
        for n, word in enumerate(self._words):
            if word.kind is Kind.EVERYDAY or self._hidden[n] or n in self._public:
                continue
            if is_telling(word.folded):
                self._hidden[n] = self._is_withheld(word.folded, is_last=n == len(self._words) - 1)
                # In "LISAopened" the case changes inside the name, so the split into words fell in the wrong place.
                is_joined = n and self._words[n - 1].end == word.start and word.folded.isascii()
                if is_joined and not self._hidden[n] and self._is_withheld(self._folded[n - 1] + word.folded):
                    self._hidden[n - 1] = self._hidden[n] = True
            elif word.kind is Kind.ALSO_NAME:
                self._hidden[n] = self._is_capital(n) and word.folded in withheld.people
        for n, (first, second) in enumerate(pairwise(self._words)):
            if first.kind is not second.kind or {n, n + 1} <= self._public:
                continue
            pair = first.folded, second.folded
            if first.kind is Kind.NUMBER:
                joined = "".join(pair)
                shared = pair in withheld.pairs or (len(joined) >= 4 and joined in withheld.squeezed)
            else:
                is_name = first.kind is Kind.ALSO_NAME and self._is_capital(n) and self._is_capital(n + 1)
                shared = is_name and first.end < second.start and not withheld.pairs.isdisjoint((pair, pair[::-1]))
            if shared:
                self._hidden[n] = self._hidden[n + 1] = True

    def _is_withheld(self, text: str, is_last: bool = False) -> bool:
        """Whether it is a withheld word, a piece of one, or holds one. The last word may have been cut off."""
        withheld = self._withheld
        if text in withheld.words:
            # A single letter is an initial only if it comes from a name.
            return len(text) > 1 or not text.isascii() or text in withheld.people
        if (len(text) > 2 or is_last or not text.isascii()) and text in withheld.squeezed:
            return True
        sizes = range(3 if text.isascii() else 2, HEAD + 1)
        inside = {text[start : start + size] for size in sizes for start in range(len(text) - size + 1)}
        # Two letters occur anywhere by chance, so they count only if they are a person's name, at either end.
        ends = {text[:2], text[-2:]} & withheld.people
        return any(map(may_be_a_name, (inside | ends) & withheld.words)) or not withheld.heads.isdisjoint(inside)

    def _hide_neighbours(self) -> None:
        """Takes in the rest of a name, date or number: what stands next to a masked word in the field too."""
        if not any(self._hidden):
            return
        last = len(self._words) - 1
        for n in (*range(last), *reversed(range(last))):
            if self._hidden[n] != self._hidden[n + 1]:
                other = n + 1 if self._hidden[n] else n
                self._hidden[other] = other not in self._public and self._belong_together(n, other)
        cut_off = self._folded[last - 1] + self._folded[last]
        if last and self._hidden[last - 1] and last not in self._public and cut_off in self._withheld.squeezed:
            self._hidden[last] = True

    def _belong_together(self, n: int, other: int) -> bool:
        """Whether word `other` goes with its masked neighbour. They are the words `n` and `n + 1`."""
        first, second, word = self._words[n], self._words[n + 1], self._words[other]
        between = self._text[first.end : second.start]
        if not between and len(word.folded) <= 2 and word.folded.isascii():
            return True
        if word.kind is Kind.EVERYDAY:
            is_wording = between.isspace() and not self._is_capital(other)
            return not is_wording and (first.folded, second.folded) in self._withheld.pairs
        return word.folded in self._withheld.words or (not between and word.folded in self._withheld.squeezed)

    def _is_capital(self, n: int) -> bool:
        return self._text[self._words[n].start].isupper()

    def _locations(self) -> Iterator[tuple[int, int, str]]:
        """Paths, URLs and mail addresses, each with what may be shown of it. They need not be in any field."""
        if "/" not in self._text and "\\" not in self._text and "@" not in self._text:
            return
        # A field tells where a path with spaces ends.
        paths = {value for _, value in self._withheld.values if _PATH_START.match(value) and len(value) <= 2048}
        # A command starts like a path too, and the parts of a password in it are no well-known folders.
        paths -= {value for path, value in self._withheld.values if path == "command"}
        for path in sorted({unescaped(path) for path in paths}, key=len, reverse=True)[:64]:
            if (start := self._text.find(path)) >= 0 and not self._text[start + len(path) :][:1].isalnum():
                yield start, start + len(path), _redact_location(path)
        for found in _LOCATION.finditer(self._text):
            text = found[0].rstrip(".,:;)")
            yield found.start(), found.start() + len(text), _redact_location(text)

    def _written(self) -> str:
        text = self._text
        changes: list[tuple[int, int, str]] = []
        for start, end, shown in self._locations():
            inside = [n for n, word in enumerate(self._words) if start <= word.start < end]
            is_doubtful = any(self._hidden[n] or self._is_unlisted(n) for n in inside)
            if is_doubtful and all(end <= taken or until <= start for taken, until, _ in changes):
                changes.append((start, end, shown))
        locations = list(changes)
        for word, hidden in zip(self._words, self._hidden, strict=True):
            if hidden and not any(start <= word.start < end for start, end, _ in locations):
                changes.append((word.start, word.end, MASK))
        parts, end = [], 0
        for start, until, shown in sorted(changes):
            parts += [text[end:start], shown]
            end = max(end, until)
        return " ".join(merge_masks([*parts, text[end:]], r"[^\w\[]*_*").split())

    def _is_unlisted(self, n: int) -> bool:
        word = self._words[n]
        return n not in self._public and word.kind is not Kind.EVERYDAY and len(word.folded) > 1


def _redact_location(text: str) -> str:
    if "://" in text or (text.startswith("/") and "?" in text):
        return redact_url(text)
    # `/pass:a/b` is a switch with its value.
    shown = redact_path(text) if _PATH_START.match(text) and not re.match(r"/\w+:", text) else MASK
    return MASK if shown.strip("/\\") == MASK else shown
