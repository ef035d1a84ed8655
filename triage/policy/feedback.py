"""What the verdicts in force mean for the next alerts. `triage.incidents.verdicts` keeps it up to date."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from rules.coarse_keys import ANY, possible_bars
from wazuh_integration.alert import Alert


class Answer(NamedTuple):
    """A verdict of False alarm or Expected activity."""

    name: str
    time: float
    # The findings that its card showed, each as `Finding.shown_as`. None if there was no card that showed any.
    shown: frozenset[str] | None = None
    # The hosts of its card, which tell apart the machines behind one sensor.
    hosts: frozenset[str] = frozenset()
    # It is for all hosts, until this time.
    until: float = inf


@dataclass
class ClearedBy:
    """Where a dedup key was answered with False alarm, and by whom."""

    hosts: set[str] = field(default_factory=set)
    analysts: set[str] = field(default_factory=set)


@dataclass
class Feedback:
    # Each incident's latest round that has a verdict or was resolved.
    closed: dict[int, int] = field(default_factory=dict)
    # The round in which each resolved incident was resolved.
    resolved: dict[int, int] = field(default_factory=dict)
    # The incidents that are confirmed threats and not resolved, and those that a person has made urgent.
    threats: set[int] = field(default_factory=set)
    urgent: set[int] = field(default_factory=set)
    # Hosts and sources of threats that are not resolved, with the time of the verdict.
    confirmed: dict[str, float] = field(default_factory=dict)
    # Dedup keys, each with its host, that never become routine there: they were part of a threat, or a lead rejected
    # them. An empty host stands for every host.
    barred: set[tuple[str, str]] = field(default_factory=set)
    # The dedup keys that were the attack itself in a confirmed threat.
    attacks: set[str] = field(default_factory=set)
    # The same as `barred` for dedup keys that analysts have called harmless, with those answers.
    cleared: dict[tuple[str, str], list[Answer]] = field(default_factory=dict)
    # By dedup key. Only False alarm counts here, as Expected activity is about one host.
    cleared_by: dict[str, ClearedBy] = field(default_factory=dict)
    # The ids of the rules that have a coarse key among `barred`: see `rules.coarse_keys`.
    coarsely_barred: set[str] = field(default_factory=set)

    def bars(self, alert: Alert, *keys: str) -> bool:
        if not self.barred.isdisjoint((key, host) for key in keys for host in (alert.subject, "")):
            return True
        rules = self.coarsely_barred
        return (alert.rule.id in rules or ANY in rules) and not self.barred.isdisjoint(possible_bars(alert))

    def answers(self, alert: Alert, concerned: str, *dedup_keys: str) -> tuple[Answer, ...]:
        found = (self.cleared.get((dedup_key, host), ()) for dedup_key in dedup_keys for host in (alert.subject, ""))
        live = (answer for answers in found for answer in answers if alert.time < answer.until)
        return tuple(each for each in live if concerned == alert.subject or concerned in (each.hosts or (concerned,)))
