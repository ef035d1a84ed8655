"""Turns what an analyst typed into the Expected activity form into a rule."""

import re
from typing import Any, NamedTuple

import yaml

from rules.enrichment import EnrichedAlert
from rules.match_keys import NAMED_KEYS
from rules.schedule import ScheduleText
from rules.suppression import RuleText, SiteRule, compile_rule
from triage.tuning.rule_drafts import DEFAULT_DAYS, expiry

DAYS = (1, 7, DEFAULT_DAYS, 90, 180)
_MOST_BRACKETS = 200
_CLOCK = r"\d[\d:.h]*\s*(?:[ap]\.?m\.?)?"
_SCHEDULE = re.compile(
    rf"(?P<days>[a-z, -]*?)\s*(?:(?:from\s*)?(?P<start>{_CLOCK})\s*(?:-|\u2013|to)\s*(?P<to>{_CLOCK}))?"
    r"\s*(?P<zone>utc|[a-z_]+/[\w/+-]+)?",
    re.IGNORECASE,
)


class Edits(NamedTuple):
    """The form's answers, as they were typed. An empty scope stands for the drafted one."""

    scope: str = ""
    schedule: str = ""
    days: str = str(DEFAULT_DAYS)
    reason: str = ""


class Edited(NamedTuple):
    rule: SiteRule
    # What a lead should know about the analyst's changes.
    notes: list[str]


def edited_rule(
    drafted: dict[str, Any],
    edits: Edits,
    example: EnrichedAlert,
    *,
    owner: str,
    zone: str,
    hash_key: str,
    now: float,
    findings: tuple[str, ...] = (),
) -> Edited:
    """`example` is the alert that the match was drafted from, and `findings` are its strong ones. Raises ValueError."""
    match, exclusions = _scope(edits.scope) if edits.scope.strip() else (drafted, ())
    if edits.days not in map(str, DAYS):
        raise ValueError("Choose an expiry from the menu")
    text = RuleText(
        "draft",
        "suppress",
        match,
        exclusions,
        _schedule(edits.schedule, zone),
        owner=owner,
        reason=edits.reason or "Not given yet",
        expires=expiry(now, int(edits.days)),
        findings=findings,
    )
    rule = compile_rule(text, hash_key)
    # A back-test on any field of the raw alert would let a Slack user search the logs for a patient's name.
    if raw := [key for entries in (match, *exclusions) for key in entries if key not in NAMED_KEYS]:
        raise ValueError(f"`{raw[0]}` is a raw field, which only the rules file can match")
    if not rule.match.holds(example):
        raise ValueError("The scope no longer covers the alert on the card")
    changes = (
        ("removed", [key for key in drafted if key not in match]),
        ("changed", [key for key in drafted if key in match and match[key] != drafted[key]]),
    )
    done = [f"{verb} {', '.join(f'`{key}`' for key in keys)}" for verb, keys in changes if keys]
    notes = [f"Warning: {owner} {' and '.join(done)}, so it may cover more than the draft did."] if done else []
    return Edited(rule, notes)


def _scope(typed: str) -> tuple[dict[str, Any], tuple[dict[str, Any], ...]]:
    """The `match` and the `except` of a rule, from YAML in which `except` stands among the keys to match."""
    try:
        # The parser takes seconds over brackets that are nested a thousand deep.
        match = yaml.load(typed, yaml.BaseLoader) if typed.count("[") + typed.count("{") < _MOST_BRACKETS else None
    except (yaml.YAMLError, RecursionError):
        match = None
    if not isinstance(match, dict):
        raise ValueError("Write the scope as one `key: value` on each line. Put quotes around a value with * or :")
    exclusions = match.pop("except", [])
    exclusions = exclusions if isinstance(exclusions, list) else [exclusions]
    if not all(isinstance(each, dict) for each in exclusions):
        raise ValueError("Write an exception like `except: {host: dc-1}`")
    return match, tuple(exclusions)


def _schedule(typed: str, zone: str) -> ScheduleText | None:
    if not typed.strip():
        return None
    if not (parts := _SCHEDULE.fullmatch(" ".join(typed.split()))):
        raise ValueError("Write the schedule like `mon-fri 22:00-02:00`, or leave it empty")
    days = re.findall(r"[^\s,]+", re.sub(r"\s*-\s*", "-", parts["days"]))
    return ScheduleText(tuple(days), parts["start"] or "00:00", parts["to"] or "24:00", parts["zone"] or zone)
