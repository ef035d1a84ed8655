"""The reasons for a decision. Their codes are documented and stored, and each has its sentence here."""

from enum import Enum

from rules.suppression import HIGH_LEVEL


class Reason(str, Enum):
    code: str
    sentence: str

    OWN_EVENT = "own_event", "It is one of wazuh-triage's own events"
    FORWARD_RULE = "forward_rule", "The site rule {} forwards it"
    SUPPRESS_RULE = "suppress_rule", "The site rule {} suppresses it"
    POSTURE = "posture", "It is a vulnerability or configuration result, which goes to the digest"
    INDICATOR = "indicator", "{} is on an indicator list"
    LOGS_CLEARED = "logs_cleared", "A log was cleared"
    PROTECTION_OFF = "protection_off", "Logging or protection was switched off or weakened"
    KNOWN_TOOL = "known_tool", "It is a tool or technique that is hardly ever innocent"
    RECORDS_LEAVING = "records_leaving", "Records may be leaving: it dumps, packs, sends or forwards them"
    VENDOR_WARNING = "vendor_warning", "The service that reported it warns of it itself"
    SIGMA = "sigma", "It matches a Sigma rule of high level"
    NEW_BEHAVIOUR = "new_behaviour", "The site has never shown this behaviour, and it is tied to a way of attacking"
    NEW_TARGET = "new_target", "A familiar command has a new outside address or bucket, or deletes in a new place"
    HIGH_LEVEL = "high_level", f"Wazuh rates it level {HIGH_LEVEL} or more"
    UNBLOCKED_IPS = "unblocked_ips", "A high-severity intrusion event was not blocked"
    MASS_FILE_CHANGE = "mass_file_change", "Many files changed on this host within minutes"
    LOGON_AFTER_FAILURES = "logon_after_failures", "A logon succeeded from an origin that had just failed repeatedly"
    BRUTE_FORCE = "brute_force", "Many logons failed within minutes"
    PASSWORD_SPRAY = "password_spray", "Logons to many accounts failed from one source"
    NEW_ON_CORE = "new_on_core", "It may hide an intruder, and this core asset has not shown it before"
    CONFIRMED_SOURCE = "confirmed_source", "Its source was part of a confirmed threat in the last day"
    CONFIRMED_HOST = "confirmed_host", "Its host was part of a confirmed threat in the last day"
    MODEL_FAILED = "model_failed", "The model failed, so nothing could be suppressed"
    HIGH_SCORE = "high_score", "The model scores it as a likely attack"
    SENSITIVE_OBJECT = "sensitive_object", "It touches something that intruders change or read to get in or to stay"
    STABLE_FIELD = "stable_field", "It has a new value in a field that hardly ever changes at this site"
    NEW_RULE = "new_rule", "It is a serious kind of alert, and the site has not had it before"
    REMOTE_FROM_OUTSIDE = "remote_from_outside", "It is a remote desktop or shell from a new place outside the network"
    BURST = "burst", "Alerts of a hostile kind are coming in a burst that is not routine here"
    ATTACK_SIGN = "attack_sign", "It is new here, and of a kind that is hardly ever innocent"
    UNANSWERED = "unanswered", "It has called for a person before, and no analyst has cleared it"
    NEVER_ROUTINE = "never_routine", "It was part of a threat, or a lead has rejected it as routine"
    UNFAMILIAR = "unfamiliar", "It is not yet routine at this site"
    UNUSUAL_RATE = "unusual_rate", "It is routine here, but not at this rate or on this many hosts at once"
    ROUTINE = "routine", "The site's history shows it to be routine"
    LOW_SCORE = "low_score", "The model knows this kind of alert as everyday noise"
    CLEARED = "cleared", "An analyst has called the same alert harmless"
    # No alert gets these any more, but stored ones have them.
    WEAK_SIGNS = "weak_signs", "Several new things happened together, each of which alone would only be listed"
    CONTEXT = "context", "It came soon after a suspicious alert on the same host"

    def __new__(cls, code: str, sentence: str = "") -> "Reason":
        member = str.__new__(cls, code)
        member._value_, member.code, member.sentence = code, code, sentence
        return member

    def about(self, name: str) -> str:
        """The code as it is stored, with the rule or indicator that it concerns."""
        return f"{self.code}:{name}"


def read_reason(code: str) -> tuple[Reason, str]:
    """The reason in a stored code, and the rule or indicator that it concerns."""
    name, _, subject = code.partition(":")
    return Reason(name), subject


def plain_reason(code: str) -> str:
    reason, subject = read_reason(code)
    return reason.sentence.format(subject)
