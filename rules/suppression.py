"""A lead's `forward` and `suppress` rules."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import date
from itertools import count
from math import inf
from typing import Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Struct, field

from rules.enrichment import EnrichedAlert
from rules.match_index import MatchIndex
from rules.match_keys import Reading
from rules.matching import Match, Unknown, compile_match
from rules.mistakes import Mistakes
from rules.schedule import Schedule, ScheduleText, end_of, parse_date, parse_schedule

HIGH_LEVEL = 12
# A suppress rule excuses these only if it names them. An indicator is named in the rule's `match`.
STRONG_FINDINGS = ("logs_cleared", "protection_off", "known_tool", "sigma")


class RuleText(Struct, frozen=True, omit_defaults=True):
    """A rule as it is written."""

    id: str
    action: Literal["suppress", "forward"]
    match: dict[str, Any] = {}
    exclude: tuple[dict[str, Any], ...] = field(default=(), name="except")
    schedule: ScheduleText | None = None
    owner: str = ""
    reason: str = ""
    expires: str = ""
    # Keeps a suppress rule in force although it covers a confirmed threat.
    allow_threats: bool = False
    # Makes a suppress rule excuse as little as a silence for maintenance does.
    spares_floors: bool = False
    # The strong findings that a suppress rule excuses too.
    findings: str | tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class SiteRule:
    text: RuleText
    match: Match
    schedule: Schedule | None
    last_day: date | None
    ends: float
    # Only a maintenance silence has a start.
    starts: float = -inf

    @property
    def id(self) -> str:
        return self.text.id

    @property
    def suppresses(self) -> bool:
        return self.text.action == "suppress"

    @property
    def spares_floors(self) -> bool:
        return self.text.spares_floors

    def names(self, finding: str) -> bool:
        """It covers an alert with an indicator only if it matches on that very indicator, which names it."""
        return finding == "indicator" or finding in _named_findings(self.text)

    def covers(self, enriched: EnrichedAlert) -> bool:
        """Checks everything but the expiry."""
        return self.match.holds(enriched) and self._reaches(enriched)

    def may_cover(self, enriched: EnrichedAlert, unknown: Unknown) -> bool:
        """For an incomplete alert: false only if what is left of it rules a match out."""
        return self.match.may_hold(enriched, unknown) and self._reaches(enriched)

    def _reaches(self, enriched: EnrichedAlert) -> bool:
        alert = enriched.alert
        if alert.time < self.starts or (self.schedule and not self.schedule.covers(alert.time)):
            return False
        return not self.suppresses or (
            (alert.rule.level < HIGH_LEVEL or self.match.names("rule_id", alert.rule.id))
            and all(self.match.names("indicator", indicator) for indicator, _ in enriched.indicators)
        )


class Rulebook:
    """Forward rules come first, then suppress rules, and last those suppress rules that excuse less."""

    def __init__(self, rules: Iterable[SiteRule] = (), blocked: Container[SiteRule] = ()) -> None:
        """A rule is passed over for as long as it is in `blocked`."""
        self._blocked = blocked
        self._index: MatchIndex[SiteRule] = MatchIndex()
        self._order: dict[SiteRule, tuple[bool, bool, int]] = {}
        self._numbers = count()
        for rule in rules:
            self.add(rule)

    def add(self, rule: SiteRule) -> None:
        self._order[rule] = rule.suppresses, rule.spares_floors, next(self._numbers)
        self._index.add(rule.match, rule)

    def remove(self, rule: SiteRule) -> None:
        del self._order[rule]
        self._index.remove(rule)

    def consult(self, enriched: EnrichedAlert) -> tuple[tuple[SiteRule, ...], SiteRule | None]:
        """The first forward rule that covers the alert, or else all the suppress rules that do. If there is none, also
        a suppress rule that would have, had it not expired."""
        found: tuple[SiteRule, ...] = ()
        lapsed = None
        if self._order and (candidates := self._index.candidates(enriched)):
            for rule in sorted(candidates, key=self._order.__getitem__):
                if rule.covers(enriched) and rule not in self._blocked:
                    if enriched.alert.time < rule.ends:
                        if not rule.suppresses:
                            return (rule,), None
                        found += (rule,)
                    # A silence has no last day. It is meant to end, so no card mentions that it has.
                    elif rule.suppresses and rule.last_day:
                        lapsed = rule
        return found, None if found else lapsed


def _named_findings(text: RuleText) -> list[str]:
    written = text.findings.split(",") if isinstance(text.findings, str) else text.findings
    return ["_".join(name.lower().replace("-", " ").split()) for name in written]


def compile_rule(text: RuleText, hash_key: str = "", first_release: bool = False) -> SiteRule:
    """Without the site's `hash_key`, hashed values match nothing. Raises `Mistakes`."""
    mistakes, suppresses = Mistakes(), text.action == "suppress"
    schedule = last_day = None
    with mistakes.noting():
        narrow = Reading.FIRST_RELEASE if first_release else Reading.NARROW
        match = compile_match(text.match, text.exclude, narrow if suppresses else Reading.BROAD, hash_key)
        if suppresses and all(condition.matches_everything for condition in match.conditions):
            raise ValueError("`match` covers every alert. Narrow it, by `rule_id` and `host` for example")
    missing = [f"`{key}`" for key in ("owner", "reason", "expires") if not getattr(text, key).strip()]
    if suppresses and missing:
        mistakes.found.append(f"a suppress rule needs {' and '.join(missing)}. Add what is missing")
    if text.spares_floors and not suppresses:
        mistakes.found.append("`spares_floors` is for suppress rules. Remove it")
    if text.findings and (not suppresses or text.spares_floors):
        mistakes.found.append("`findings` is for suppress rules without `spares_floors`. Remove one of them")
    if unknown := [name for name in _named_findings(text) if name not in (*STRONG_FINDINGS, "indicator")]:
        mistakes.found.append(
            f"`findings` has {unknown[0]!r}, but takes only {', '.join(STRONG_FINDINGS)}. "
            "A rule excuses weaker findings without naming them, and a confirmed threat never"
        )
    with mistakes.noting():
        schedule = parse_schedule(text.schedule) if text.schedule else None
    with mistakes.noting():
        last_day = parse_date(text.expires, "expires") if text.expires.strip() else None
    mistakes.raise_if_any()
    ends = end_of(last_day, schedule.zone if schedule else ZoneInfo("UTC")) if last_day else inf
    return SiteRule(text, match, schedule, last_day, ends)
