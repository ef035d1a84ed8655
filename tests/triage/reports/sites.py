"""A site whose rule suppresses every alert of the group `chatter`, whatever the model makes of it."""

from tests.support import T0, WEB
from triage.scenarios import alerts
from triage.scenarios.alerts import raised

HOUR, DAY = 3600, 86400
_RULE = "- {id: quiet, action: suppress, match: {group: chatter}, owner: o, reason: r, expires: 2099-01-01}"
QUIET = {"files": {"rules.yaml": _RULE}, "rules": "rules.yaml"}


def chatter(word="backup", level=3, agent=WEB, time=T0):
    rule_id = 200000 + sum(word.encode())
    return raised(alerts.event(rule_id, level, f"The {word} job ran", "chatter"), agent, time)


def grave(number, level=12):
    """A kind of alert of its own, which calls for a person by its level alone."""
    word = "".join("abcdefghij"[int(digit)] for digit in str(number))
    return alerts.event(120000 + number, level, f"Vendor job {word} is late", f"vendor_{word}")


def words(messages):
    return "\n".join(text for message in messages for text in (message.title, *(item.text for item in message.items)))
