"""An alert, its findings and their excuses in an analyst's words, with nothing withheld. Templates call these."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foundation.commands import decoded
from triage.phrases import counted, one_line
from triage.reasons import Reason, plain_reason
from triage.records import Decision, Excuse, Finding, Grantor, Outcome, Strength
from wazuh_integration.alert import Alert
from wazuh_integration.event import Family, ObjectKind
from wazuh_integration.processes import process_of
from wazuh_integration.roles.spelling import unescaped

OUTCOMES = {Outcome.NOTIFY: "Notified", Outcome.JOIN: "Joined", Outcome.LIST: "Listed", Outcome.SUPPRESS: "Hidden"}
_LONGEST_DETAIL = 240


class Fact(NamedTuple):
    label: str
    value: str
    # Whether it is worth looking for on other hosts.
    searchable: bool = False


def what(alert: Alert) -> str:
    """A rule's signature stands in for the description once the whole alert is gone."""
    description = unescaped(alert.description) if alert.event.family is Family.WINDOWS else alert.description
    return (description or alert.rule.signature or f"Rule {alert.rule.id}").rstrip(".")


def deed(decision: Decision) -> str:
    """What was done, if a rule of ours can say it. Wazuh's description often says only that a process was created."""
    return next((says(finding) for finding in decision.findings if finding.says), what(decision.alert))


def detail(alert: Alert) -> str:
    """What tells this alert from others of its rule, on one line."""
    event, facts = alert.event, alert.facts
    program = facts.process if event.object else event.program or facts.process
    is_port = event.object and event.object_kind is ObjectKind.PORT
    parts = [decoded(event.command) or program, "" if is_port else event.object or facts.service, event.member]
    news = [part for part in dict.fromkeys(parts) if part and part not in alert.description]
    route = " to ".join(filter(None, (alert.source and f"from {alert.source}", alert.destination)))
    route += f" port {event.object}" if is_port else ""
    text = one_line(" · ".join(news or [route])[: 2 * _LONGEST_DETAIL])
    return text if len(text) <= _LONGEST_DETAIL else f"{text[: _LONGEST_DETAIL - 1]}…"


def facts(alert: Alert) -> list[Fact]:
    return [fact for fact in _facts(alert) if fact.value]


def _facts(alert: Alert) -> Iterator[Fact]:
    event, stored, process = alert.event, alert.facts, process_of(alert)
    parent = decoded(process.parent_command)
    yield Fact(
        "Parent" if parent == process.parent_command else "Parent, decoded", parent or event.parent or stored.parent
    )
    yield Fact("Program", event.program or stored.process)
    yield Fact("Command", event.command, searchable=True)
    if (plain := decoded(event.command)) != event.command:
        yield Fact("Decoded", plain)
    yield Fact("Action", "" if event.action.isdecimal() else event.action)
    yield Fact(event.object_kind.value.capitalize().replace("Url", "URL") or "Object", event.object, searchable=True)
    yield Fact("Member", event.member, searchable=True)
    yield Fact("Settings", event.parameters)
    yield Fact("Vendor's warning", event.warning)
    yield Fact("From", alert.source, searchable=True)
    yield Fact("Country", event.country)
    yield Fact("To", alert.destination, searchable=True)
    yield Fact("Result", event.outcome.value)
    for name, digits in process.hashes:
        yield Fact(name.upper(), digits, searchable=True)


def says(finding: Finding) -> str:
    text = finding.says or plain_reason(f"{finding.name}:{finding.subject}")
    return text[:1].upper() + text[1:]


def distinct(findings: Sequence[Finding]) -> list[Finding]:
    """Several findings may rest on one rule. The strongest stands for them."""
    if any(each.weight > Strength.MINOR for each in findings):
        # That an attack is not routine goes without saying.
        findings = [each for each in findings if each.name != Reason.UNFAMILIAR]
    by_text: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda each: (-each.weight, -each.strength)):
        by_text.setdefault(says(finding), finding)
    return list(by_text.values())


def beyond(sentences: Sequence[str], findings: Sequence[Finding]) -> str:
    """Those sentences of an explanation that add something to the list of findings."""
    listed = tuple(plain_reason(f"{finding.name}:{finding.subject}") for finding in findings)
    return " ".join(f"{sentence}." for sentence in sentences if not sentence.startswith(listed))


def excuse(given: Excuse) -> str:
    grantors = {
        Grantor.RULE: f"the site rule {given.who}" if given.who else "a built-in rule",
        Grantor.VERDICT: f"the verdict of {given.who}",
        Grantor.NOISE_LIST: "the shipped list of everyday noise",
        Grantor.HISTORY: "the site's history",
    }
    seen = [counted(count, noun) for count, noun in ((given.days, "earlier day"), (given.hosts, "host")) if count]
    text = f"{'Only listed because of' if given.down_to_list else 'Excused by'} {grantors[given.grantor]}"
    return f"{text}, seen on {' and '.join(seen)}" if seen else text


def outcome(decision: Decision) -> str:
    return OUTCOMES[decision.outcome]
