"""An event made up from a stored decision, for whatever must judge an alert whose raw form is gone.

It holds no text of the real event. Tokens made from the decision's pattern and dedup key stand in for the action,
command and object, so equal events stay equal and different ones differ. The signs and flags come from the stored
features.
"""

from msgspec import structs

from foundation.hashing import keyed_hash
from model.features import POSITION, SIGN_FEATURES
from model.knowledge import KNOWLEDGE
from model.signs import COMMAND_SHAPE
from triage.baseline.values import Novelty
from triage.records import Decision
from wazuh_integration.alert import Alert
from wazuh_integration.event import ActionOutcome, Event, Family, ObjectKind

# The baseline takes digits and hexadecimal words for serial numbers, and ignores them.
_LETTERS = str.maketrans("0123456789abcdef", "ghijklmnopqrstuv")


def with_stored_event(decision: Decision, key: bytes) -> Alert:
    """Without the key, nobody can relate the tokens to the site's own hashes."""
    alert, row = decision.alert, decision.features
    pattern, dedup_key = (
        f"{keyed_hash(key, text):016x}".translate(_LETTERS) for text in (decision.pattern, decision.dedup_key)
    )

    def has(feature: str) -> bool:
        return row[POSITION[feature]] > 0

    def value(role: str) -> str:
        """A value in a field that churns said nothing by being new, so one token stands for all of them."""
        return pattern if row[POSITION[f"{role} novelty"]] == Novelty.CHURN else dedup_key

    family = Family.WEB if has("web") else Family.IDS if has("intrusion detection") else Family.OTHER
    failed, kind = has("failure"), ObjectKind.FILE if family is Family.OTHER else ObjectKind.URL
    # Where there is a command, it is the command that tells one dedup key from another.
    target = pattern if has("has command") else value("object")
    event = Event(
        family=family,
        action=pattern if decision.pattern else "",
        outcome=ActionOutcome.FAILURE if failed else ActionOutcome.BLOCKED if has("blocked") else ActionOutcome.UNKNOWN,
        logon=has("successful logon") or (failed and (has("failed logon") or has("failures"))),
        inside=has("inside"),
        country=dedup_key if has("new place") else "",
        object=f"/{pattern}/{target}" if has("has object") else "",
        object_kind=kind if has("has object") else ObjectKind.NONE,
        member=alert.account if has("adds itself") else "",
        program=pattern if alert.facts.process else "",
        parent=alert.facts.parent,
        command=f"{pattern} run {value('command')}" if has("has command") else "",
        signs=row[POSITION[SIGN_FEATURES[0]] :][: len(SIGN_FEATURES)].rstrip(b"\0"),
        sensitive=has("sensitive"),
        command_shape=row[POSITION[COMMAND_SHAPE[0]] :][: len(COMMAND_SHAPE)] if has("has command") else b"",
        knowledge=row[POSITION[KNOWLEDGE[0]] :][: len(KNOWLEDGE)],
    )
    other_is_new = row[POSITION["other novelty"]] > Novelty.CHURN
    return structs.replace(alert, event=event, fields={"data": {"detail": dedup_key}} if other_is_new else {})
