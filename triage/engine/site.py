"""The files in which a site says what it knows, reloaded when they change."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import msgspec

from foundation.errors import InputError
from rules.assets import load_inventory
from rules.attack_kinds import AttackKinds
from rules.enrichment import Knowledge
from rules.indicators import Indicators
from rules.rules_file import load_rules
from rules.sigma.watching import WatchedLibrary
from rules.suppression import Rulebook, SiteRule
from triage.config import Config, optional_path, site_parser
from triage.engine.rules_in_force import RulesInForce
from triage.incidents.verdicts import Ledger
from triage.policy.feedback import Feedback
from triage.store import Store

Content = TypeVar("Content")


class _Watched(Generic[Content]):
    def __init__(self, name: str, paths: list[str], load: Callable[[], Content]) -> None:
        self.name, self.paths, self._load = name, [Path(path) for path in paths if path], load
        self._stamp = self._seen = self._current_stamp()
        self.content = load()

    def _current_stamp(self) -> list[tuple[int, ...]]:
        def stamp(path: Path) -> tuple[int, ...]:
            try:
                status = path.stat()
            except OSError:
                return ()
            return status.st_ino, status.st_size, status.st_ctime_ns

        return [stamp(path) for path in self.paths]

    def reload(self) -> bool:
        """Waits until two looks agree, so that a file caught in mid-save is not taken for the edit."""
        before, self._seen = self._seen, self._current_stamp()
        if self._seen == self._stamp or self._seen != before:
            return False
        self._stamp = self._seen
        self.content = self._load()
        return True

    def checksum(self) -> str:
        return sha256(b"".join(path.read_bytes() for path in self.paths)).hexdigest()


@dataclass(frozen=True)
class Change:
    name: str
    paths: list[Path]
    checksum: str = ""
    problem: str = ""


class Site:
    """Several threads may share it."""

    def __init__(self, config: Config, extra_rules: Sequence[SiteRule] = ()) -> None:
        """`extra_rules` are tried out as if they were in the rules file."""
        self.parser = site_parser(config)
        self._lock = threading.Lock()
        self._rules_in_force: WeakKeyDictionary[Store, RulesInForce] = WeakKeyDictionary()
        self._ledgers: WeakKeyDictionary[Store, Ledger] = WeakKeyDictionary()
        self._inventory = _Watched("inventory", [config.assets], lambda: load_inventory(optional_path(config.assets)))
        self._rules = _Watched(
            "rules", [config.rules], lambda: [*extra_rules, *load_rules(optional_path(config.rules))]
        )
        self._kinds = _Watched(
            "attack kinds", [config.attack_kinds], lambda: AttackKinds(optional_path(config.attack_kinds))
        )
        self._indicators = _Watched(
            "indicators", list(config.indicators), lambda: Indicators(map(Path, config.indicators))
        )
        self.sigma = WatchedLibrary([Path(path) for path in config.sigma], config.state)
        self._files: list[_Watched[Any]] = [self._inventory, self._rules, self._kinds, self._indicators]

    @property
    def knowledge(self) -> Knowledge:
        detections = self.sigma.library.detections
        return Knowledge(self._inventory.content, self._kinds.content, self._indicators.content, detections)

    @property
    def file_rules(self) -> list[SiteRule]:
        return self._rules.content

    def _rules_of(self, store: Store) -> RulesInForce:
        """The caller holds the lock."""
        if store not in self._rules_in_force:
            self._rules_in_force[store] = RulesInForce(store, self.file_rules, self.knowledge, self.parser)
        rules = self._rules_in_force[store]
        rules.catch_up(store)
        return rules

    def _guarded_rules_of(self, store: Store) -> RulesInForce:
        """The same, checked against the latest verdicts."""
        rules = self._rules_of(store)
        rules.guard.catch_up(store)
        return rules

    def in_force(self, store: Store) -> tuple[Rulebook, Feedback]:
        """For the pipeline's thread, before each batch. It reads only what is new, and changes both in place."""
        with self._lock:
            rulebook, ledger = self._guarded_rules_of(store).rulebook(), self._ledgers.setdefault(store, Ledger())
        return rulebook, ledger.catch_up(store)

    def all_rules(self, store: Store | None) -> list[SiteRule]:
        """The file's rules and those approved in Slack, blocked ones too. Maintenance silences are not among them."""
        with self._lock:
            return self._rules_of(store).rules if store else list(self.file_rules)

    def blocked(self, store: Store) -> dict[str, str]:
        """The ids of the rules that would hide a confirmed threat and have no override, each with one such threat."""
        with self._lock:
            blocked = dict(self._guarded_rules_of(store).guard.blocked)
        return {rule.id: threat.describe(rule) for rule, threat in blocked.items()}

    def threats_hidden_by(self, rule: SiteRule, store: Store) -> list[str]:
        """The confirmed threats that the rule would hide, in words. The rule need not be in force."""
        with self._lock:
            threats = list(self._guarded_rules_of(store).guard.hidden_by(rule)) if rule.suppresses else []
        return list(dict.fromkeys(threat.describe(rule) for threat in sorted(threats, key=lambda each: each.seq)))

    def contents(self, name: str) -> dict[str, Any]:
        """What the audit log keeps of a file beside its checksum."""
        if name == "rules":
            return {"rules": msgspec.to_builtins([rule.text for rule in self.file_rules])}
        assets = self._inventory.content.assets
        return (
            {"assets": len(assets), "core": [asset.name for asset in assets if asset.core]}
            if name == "inventory"
            else {}
        )

    def current(self) -> list[Change]:
        return [Change(file.name, file.paths, file.checksum()) for file in self._files if file.paths]

    def reload(self) -> Iterator[Change]:
        """After a bad edit, the last good content stays in force."""
        for file in self._files:
            try:
                if file.reload():
                    with self._lock:
                        self._rules_in_force.clear()
                    yield Change(file.name, file.paths, file.checksum())
            except (InputError, OSError) as error:
                yield Change(file.name, file.paths, problem=str(error))
