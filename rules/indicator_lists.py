"""Reads a list of indicators: plain text, CSV, a hosts file or the source of a Wazuh CDB list."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from foundation.errors import InputError
from foundation.tables import COMMENT, read_rows
from rules.subnets import Network, networks, with_ranges_joined
from wazuh_integration.addresses import address, is_inside, is_nowhere

log = logging.getLogger(__name__)

# MD5, SHA-1, SHA-256, SHA-384 and SHA-512.
_HASH = re.compile(r"(?:(?:md5|sha-?\d+)[:=])?([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{96}|[0-9a-f]{128})")
_URL = re.compile(r"([a-z][a-z0-9+]*://(?:[^/@]*@)?)?(\[[0-9a-f:.]+\]|[^/:?#]+)(?::\d+)?([/?#].*)?")
_DOMAIN = re.compile(r"(?:\*?\.)?((?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]+)\.?")
_BARE = re.compile(r"[\w.-]+")
_DEFANGED = re.compile(r"[\[({](\.|dot|:|://)[\])}]|\bhxxp(?=s?\[?:)")
# The reader of rows has taken the opening quote.
_QUOTED_KEY = re.compile(r'"?([^"]+)":')
_MAIN_COLUMN = re.compile(r"(indicator|ioc)s?(_value)?|value")
_COLUMN = re.compile(
    rf"{_MAIN_COLUMN.pattern}|((dst|src|source|destination)_)?ip(v[46])?(s|_address(es)?)?|address(es)?|fqdn"
    r"|(subnet|cidr|domain(_name)?|host(_?name)?|url)s?|((file|md5|sha_?\d+)_?)?hash(es)?|md5|sha_?\d+"
)
# Text that was surely meant as an indicator, and so cannot be a title or a remark.
_BROKEN_ADDRESS_OR_HASH = re.compile(r"\d+(\.\w+){3}\S*|[0-9a-f]{24,}")
_BROKEN_INDICATOR = re.compile(rf"{_BROKEN_ADDRESS_OR_HASH.pattern}|\S*\w[.:@]\S*\w\S*")
_TITLE_OF_BOUNDS = re.compile(r"(ip.?)?(start|first|begin)(.?(ip|address))?[\s,;|]+(ip.?)?(end|last)(?![a-z])")
_TWO_ADDRESSES = re.compile(r"(\d+(?:\.\d+){3})[\s,;|]+(\d+(?:\.\d+){3})(?![\w./:-])")
_JOINING_WORDS = frozenset(("and", "or", "&", "+", "/"))
# What every hosts file starts with.
_OWN_NAME = re.compile(r"local|localhost(\d?\.localdomain\d?|\d)?|broadcasthost|ip6-\w+|0\.0\.0\.0")
_FEW_ROWS = 3


class Indicator(NamedTuple):
    # An address, a domain in ASCII or a hash. For a URL it is the host, and for subnets it is empty.
    name: str
    is_address: bool = False
    # What follows the host in a URL.
    path: str = ""
    subnets: tuple[Network, ...] = ()


def read_indicators(path: Path) -> Iterator[Indicator]:
    """Raises `InputError` for a row that cannot be read. Whatever else is passed over is named in the log."""
    reader = _Reader(path)
    for line, cells in read_rows(path, reader.has_columns):
        try:
            yield from reader.row(line, [_plain(cell) for cell in cells])
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
    yield from reader.finish()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path, self._line, self._rows = path, 0, 0
        self._header: list[str] = []
        self._has_bounds = False
        self._columns: list[int] = []
        # The domains that follow another indicator on their line, with the first such line and how many there are.
        self._further: dict[Indicator, int] = {}
        self._repeats: Counter[Indicator] = Counter()
        self._passed_over: list[tuple[int, str]] = []

    def has_columns(self) -> bool:
        return len(self._header) > 1

    def row(self, line: int, cells: list[str]) -> list[Indicator]:
        self._line = line
        # Most lists are long, and hold nothing but one value on each line.
        bare = _indicator(cells[0]) if len(cells) == 1 and not self._header and _BARE.fullmatch(cells[0]) else None
        if bare and not (bare.is_address and _leads_nowhere(bare.name)):
            self._rows += 1
            return [bare]
        if self._header and self._is_a_comment(cells[0]):
            if any(_indicator(cell.lstrip("#/!; ")) for cell in cells):
                self._pass_over(" ".join(cells))
            return []
        if cells == self._header or (not self._rows and self._takes_as_header(cells)):
            return []
        if not self._header:
            return self._values(" ".join(cells))
        for number, cell in enumerate(cells):
            if number not in self._columns and (other := _indicator(cell)) and not other.path:
                self._pass_over(cell)
        wanted = [cells[number] for number in self._columns if cells[number:] and cells[number] not in ("", "-", "n/a")]
        if not wanted:
            self._pass_over(" ".join(cells).strip())
        return [found for cell in wanted for found in self._values(cell)]

    def _is_a_comment(self, first_cell: str) -> bool:
        """It may be a row that was taken out. `#1` before the indicator's column is a row's number."""
        is_a_number = re.match(r"#\d", first_cell) and 0 not in self._columns
        return bool(COMMENT.match(first_cell)) and not is_a_number

    def _takes_as_header(self, cells: list[str]) -> bool:
        names = [re.sub(r"[\s-]+", "_", cell) for cell in cells]
        columns = [number for number, name in enumerate(names) if _COLUMN.fullmatch(name)]
        # A row of data can have a cell such as "ip" too, but no header has an address, domain or hash.
        if not columns or any(re.search(r"\w[.:]+\w|\w{32}", cell) for cell in cells):
            return False
        if any(map(_MAIN_COLUMN.fullmatch, names)):
            # Beside such a column, a URL leads to a report about the indicator.
            columns = [number for number in columns if not names[number].startswith("url")]
        self._header, self._columns = cells, columns
        return True

    def _values(self, text: str) -> list[Indicator]:
        """The indicators that the text starts with. From the first other word on, it is a remark."""
        quoted = _QUOTED_KEY.match(text)
        text = quoted[1] if quoted else with_ranges_joined(self._with_bounds_joined(text.partition(" #")[0]))
        words = [word for word in re.split(r"""[\s,;|"]+""", text) if word and word not in _JOINING_WORDS]
        if not words:
            return []
        first = _indicator(words[0], alone=len(words) == 1)
        if first is None and (first := _key_of(words[0])):
            words = words[:1]
        if first is None:
            self._check_is_a_title(words)
            return []
        self._rows += 1
        if first.is_address and _leads_nowhere(first.name):
            return self._names_in_a_hosts_file(words)
        return [first, *self._further_values(first, words[1:])]

    def _with_bounds_joined(self, text: str) -> str:
        """Feeds such as DShield's give a range as its first and its last address, in two columns."""
        if _TITLE_OF_BOUNDS.match(text):
            self._has_bounds = True
            return ""
        if (pair := _TWO_ADDRESSES.match(text)) and (self._has_bounds or _is_a_whole_block(pair[1], pair[2])):
            return f"{pair[1]}-{pair[2]}{text[pair.end() :]}"
        return text

    def _check_is_a_title(self, words: list[str]) -> None:
        is_meant = _BROKEN_INDICATOR.fullmatch(words[0]) or any(map(_BROKEN_ADDRESS_OR_HASH.fullmatch, words))
        if self._rows or self._header or is_meant:
            raise ValueError(_unreadable(words[0]))
        self._pass_over(" ".join(words))

    def _names_in_a_hosts_file(self, words: list[str]) -> list[Indicator]:
        if len(words) == 1:
            self._pass_over(words[0])
        found = []
        for word in (word for word in words[1:] if not _OWN_NAME.fullmatch(word)):
            if indicator := _indicator(word):
                found.append(indicator)
            elif "." in word:
                raise ValueError(_unreadable(word))
            else:
                self._pass_over(word)
        return found

    def _further_values(self, first: Indicator, words: list[str]) -> Iterator[Indicator]:
        in_a_remark = False
        for word in words:
            found = _indicator(word)
            if found is None:
                if not in_a_remark and _BROKEN_ADDRESS_OR_HASH.fullmatch(word):
                    raise ValueError(_unreadable(word))
                in_a_remark = True
            elif in_a_remark or (found.path and not first.path) or (found.is_address and _leads_nowhere(found.name)):
                self._pass_over(word)
            elif found.is_address or found.path or "." not in found.name:
                yield found
            elif first.is_address and is_inside(first.name):
                raise ValueError(
                    f"{first.name} may be an indicator, or only where a hosts file sends {word}. "
                    "Write 0.0.0.0 in its place, or give it a line of its own"
                )
            else:
                self._further.setdefault(found, self._line)
                self._repeats[found] += 1

    def _pass_over(self, text: str) -> None:
        self._passed_over.append((self._line, text))

    def finish(self) -> Iterator[Indicator]:
        for found, line in self._further.items():
            # A domain in most rows names where the list comes from.
            if self._repeats[found] >= max(_FEW_ROWS, self._rows / 2):
                self._passed_over.append((line, found.name))
            else:
                yield found
        if self._passed_over and not self._rows:
            raise InputError(
                f"{self._path}, line {self._passed_over[0][0]}: no address, subnet, domain, URL or hash. "
                "Put them first in each row, or under a column `indicator`."
            )
        if not self._rows:
            log.warning("%s: holds no indicator. If it is a feed, check its download.", self._path)
        if self._passed_over:
            places = [f"line {line}, {text[:60]!r}" for line, text in sorted(self._passed_over)[:3]]
            more = f", and {len(self._passed_over) - 3:,} more" * (len(self._passed_over) > 3)
            advice = "If it is an indicator, give it a line of its own. If not, put # before it"
            log.warning("%s: taken for a title or a remark: %s%s. %s.", self._path, "; ".join(places), more, advice)


def _unreadable(word: str) -> str:
    return f"{word[:80]!r} is no address, subnet, domain, URL or hash. Correct it, or start the line with #"


def _plain(cell: str) -> str:
    """In lower case, and with evil[.]example as it is meant."""
    return _DEFANGED.sub(lambda mark: (mark[1] or "http").replace("dot", "."), cell.lower())


def _leads_nowhere(ip: str) -> bool:
    """Where a hosts file sends the names that it blocks. Every machine has these, so they are no indicators."""
    return is_nowhere(ip) or ip in ("255.255.255.255", "fe80::1") or ip.startswith(("ff0", "fe00:"))


def _is_a_whole_block(first: str, last: str) -> bool:
    """Such as 198.51.100.0 and 198.51.101.255, which no machine has. A netmask in second place is no bound."""
    return first.endswith(".0") and last.endswith(".255") and first.partition(".")[0] == last.partition(".")[0]


def _key_of(word: str) -> Indicator | None:
    """A CDB list has `key:value`. Its value may be anything."""
    if ":" not in word:
        return None
    return _indicator(word.rpartition(":")[0], alone=True) or _indicator(word.partition(":")[0], alone=True)


def _indicator(word: str, alone: bool = False) -> Indicator | None:
    """`10.` is a subnet only if it stands alone, and not where it numbers a line."""
    if hashed := _HASH.fullmatch(word):
        return Indicator(hashed[1])
    if ip := address.__wrapped__(word):
        return Indicator(ip, is_address=True)
    if (word[:1].isdigit() or ":" in word) and (alone or word.count(".") != 1 or not word.endswith(".")):
        try:
            return Indicator("", subnets=tuple(networks(word)))
        except ValueError:
            pass
    if not (url := _URL.fullmatch(word)):
        return None
    scheme, host, path = url[1], url[2], (url[3] or "").partition("#")[0]
    path = "" if path == "/" else path
    if ip := address.__wrapped__(host):
        # Without a scheme, 10.1.0.0/33 is a faulty subnet.
        return Indicator(ip, True, path) if scheme or not re.fullmatch(r"/[\d./]*", path or "/") else None
    domain = _DOMAIN.fullmatch(in_ascii(host))
    return Indicator(domain[1], path=path) if domain else None


def in_ascii(domain: str) -> str:
    """As DNS has it. Python's own `idna` codec follows the older standard, which turns ß into another domain's ss."""
    if domain.isascii():
        return domain
    labels = normalize("NFKC", domain).replace("\u3002", ".").split(".")
    return ".".join(
        label if label.isascii() or re.search(r"[\u2010-\u206f]", label) else f"xn--{label.encode('punycode').decode()}"
        for label in labels
    )
