"""What an incident's findings say: which step matters most, what to do next, and whose rules they rest on."""

from collections.abc import Iterable

from rules.attack_kinds import AttackKinds
from rules.next_steps import Clues
from triage.phrases import one_line
from triage.privacy.disclosure import RedactedAlert
from triage.reasons import Reason
from triage.records import Finding, Incident, Priority, Step, Strength
from triage.summaries.deeds import deed_of, is_person

_NEXT_STEPS: dict[str, str] = {
    Reason.INDICATOR: "Block the indicator, and find the program or account that used it.",
    Reason.MASS_FILE_CHANGE: "If no update or restore explains it, isolate the host now: this may be ransomware.",
    Reason.LOGON_AFTER_FAILURES: "Ask the account's owner. If the logon was not theirs, end its sessions and reset it.",
    Reason.BRUTE_FORCE: "Block the source, and check whether any logon from it succeeded.",
    Reason.PASSWORD_SPRAY: "Block the source, and reset any account that it then logged on to.",
}
_ABOUT_A_PROGRAM = "Ask the account's owner whether they know this program. If not, isolate the host."


def findings_in(step: Step) -> tuple[Finding, ...]:
    """The strongest first. A step that an older release stored has only the reason that decided."""
    if step.findings:
        return step.findings
    name, _, subject = step.reason.partition(":")
    return (Finding(name, Strength.SERIOUS if step.priority >= Priority.SCORED else Strength.MINOR, subject=subject),)


def ranked_steps(incident: Incident) -> list[Step]:
    """The gravest first."""
    return sorted(incident.steps, key=lambda step: step.gravity, reverse=True)


def findings_of(incident: Incident) -> list[Finding]:
    """Those of the step that names the incident come first."""
    return [finding for step in ranked_steps(incident) for finding in step.findings]


def has_strong_finding(incident: Incident) -> bool:
    return any(finding.weight == Strength.STRONG for step in incident.steps for finding in step.findings)


def rule_credits(findings: Iterable[Finding]) -> list[str]:
    """A line for each Sigma rule that has an author. The community's licence asks for it wherever a match is shown."""
    lines = (f'Sigma rule "{each.subject}" by {each.author}' for each in findings if each.author)
    return list(dict.fromkeys(map(one_line, lines)))


def next_step(incident: Incident, kinds: AttackKinds | None = None) -> str:
    """Empty if nothing fits. `kinds` has the site's own steps, and advice for alerts whose findings have none."""
    step = incident.primary_step
    fitting = (finding.next_step or _NEXT_STEPS.get(finding.name) for finding in findings_in(step))
    own = kinds.site_step(step.shown.kind) if kinds else ""
    if advice := own or next(filter(None, fitting), "") or (_advice(kinds, step.shown) if kinds else ""):
        return advice
    return _ABOUT_A_PROGRAM if is_person(step.shown.account) and deed_of(step.shown, ()).program else ""


def _advice(kinds: AttackKinds, shown: RedactedAlert) -> str:
    text = " ".join((shown.description, shown.action, shown.object, shown.command, *dict(shown.details).values()))
    # The advice for a port is about a listener, not about a connection to one.
    object_kind = "" if shown.object_kind == "port" and shown.destination else shown.object_kind
    return kinds.next_step(shown.kind, Clues(text, shown.techniques, object_kind))
