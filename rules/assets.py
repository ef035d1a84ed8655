"""The asset inventory, from which an alert takes its prior."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from msgspec import Struct, structs

from foundation.documents import read_yaml, to_record, yes_or_no
from foundation.errors import InputError
from foundation.tables import read_table
from rules.asset_cells import matches_in
from rules.patterns import Patterns, wildcard_regex
from rules.subnets import Subnets, looks_like_address, networks
from wazuh_integration.alert import Alert, Host

log = logging.getLogger(__name__)


class Asset(Struct, frozen=True):
    """`match` holds host name patterns, addresses, subnets and `label:KEY=VALUE`."""

    name: str
    match: tuple[str, ...]
    core: bool = False
    # Whom to ask about the system. Cards show both.
    owner: str = ""
    phone: str = ""


class Inventory:
    def __init__(self, assets: Iterable[Asset] = ()) -> None:
        self.assets: list[Asset] = []
        self._subnets: Subnets[Asset] = Subnets()
        self._names: dict[str, list[Asset]] = {}
        self._named: dict[str, Asset] = {}
        # Each wildcard pattern, after the place of its asset in the inventory.
        self._patterns: Patterns[tuple[int, str]] = Patterns()
        self._lock = threading.Lock()
        self.of_host = lru_cache(maxsize=16384)(self._of_host)
        for asset in assets:
            self.add(asset)

    def add(self, asset: Asset) -> None:
        """Raises ValueError."""
        self.assets.append(asset)
        self._named.setdefault(asset.name.lower(), asset)
        for match in asset.match:
            if looks_like_address(match):
                for network in networks(match):
                    self._subnets.add(network, asset)
                continue
            name = re.sub(r"\s*([:=])\s*", r"\1", match.lower())
            if name.startswith("label:") and "=" not in name:
                raise ValueError(f"{match!r} has no value. Write it like label:role=pacs")
            if re.search(r"[*?\[]", name):
                # The filter only needs the fixed words, so it is given none from a [set] onwards.
                pieces = re.split(r"[*?]+", re.sub(r"\[.*", "*", name))
                self._patterns.add(wildcard_regex(pieces), (len(self.assets) - 1, name))
            else:
                self._names.setdefault(name, []).append(asset)

    def named(self, name: str) -> Asset | None:
        """The first entry with this name, in any case."""
        return self._named.get(name.lower())

    def of(self, alert: Alert) -> tuple[Asset, ...]:
        """The assets of the alert's host, destination and source, core ones first."""
        if not self.assets:
            return ()
        found = self.of_host(alert.host)
        if alert.source or alert.destination:
            found = (*found, *self._subnets.holding(alert.destination), *self._subnets.holding(alert.source))
        return tuple(sorted(dict.fromkeys(found), key=lambda asset: not asset.core)) if len(found) > 1 else found

    def _of_host(self, host: Host) -> tuple[Asset, ...]:
        names = host_names(host) + [f"label:{key}={value}".lower() for key, value in host.labels]
        exact = [asset for name in names for asset in self._names.get(name, ())]
        with self._lock:
            candidates = [(name, *candidate) for name in names for candidate in self._patterns.candidates(name)]
        places = {
            place
            for name, place, pattern in candidates
            if name.startswith("label:") == pattern.startswith("label:") and fnmatchcase(name, pattern)
        }
        loose = [self.assets[place] for place in sorted(places)]
        return tuple(dict.fromkeys([*exact, *loose, *self._subnets.holding(host.address)]))


def host_names(host: Host) -> list[str]:
    """In lower case, with and without the domain."""
    full = [name.lower() for name in (host.name, *host.aliases)]
    return list(dict.fromkeys(full + [name.partition(".")[0] for name in full if not looks_like_address(name)]))


def load_inventory(path: Path | None) -> Inventory:
    inventory = Inventory()
    if path is not None:
        for where, asset in _from_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else _from_csv(path):
            try:
                matches = tuple(match for cell in asset.match for match in matches_in(cell))
                if not matches:
                    raise ValueError("is empty. Give a host name pattern, address, subnet or label:KEY=VALUE")
                inventory.add(structs.replace(asset, name=asset.name.strip() or matches[0], match=matches))
            except ValueError as error:
                raise InputError(f"{where}: `match` {error}.") from None
        if not inventory.assets:
            log.warning("%s: lists no asset, so no system counts as core.", path)
    return inventory


def _from_csv(path: Path) -> Iterator[tuple[str, Asset]]:
    for line, row in read_table(path, ("name", "match", "core")):
        core = yes_or_no(row["core"])
        if core is None:
            raise InputError(f"{path}, line {line}: `core` is {row['core']!r}. Write yes or no.")
        yield (
            f"{path}, line {line}",
            Asset(row["name"], (row["match"],), core, row.get("owner", ""), row.get("phone", "")),
        )


def _from_yaml(path: Path) -> Iterator[tuple[str, Asset]]:
    entries = read_yaml(path) or []
    if isinstance(entries, dict) and list(entries) == ["assets"]:
        entries = entries["assets"] or []
    if not isinstance(entries, list):
        raise InputError(
            f"{path}: must be a list. Write each asset like `- {{name: PACS, match: 'pacs-*', core: yes}}`."
        )
    for number, entry in enumerate(entries, 1):
        yield f"{path}, asset {number}", to_record(entry, Asset, f"{path}, asset {number}")
