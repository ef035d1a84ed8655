"""When news on a card is sent. Limits batch messages, and never drop news."""

from typing import NamedTuple

from foundation.history import HOUR
from triage.records import Incident, Priority

# The least time between two messages about one incident: for urgent news, for other news, and in a flood.
_URGENT_S, _OTHER_S, _FLOOD_S = 60, 900, HOUR
# The same for the card that a day's overflow of faint findings shares.
_SHARED_S = 6 * HOUR
# Whoever opens a message sees what its host has done in these first seconds, since the card is drawn again.
_SAME_MESSAGE_S, _SAME_URGENT_MESSAGE_S = 300, 60


class Telling(NamedTuple):
    # Whether this alert causes a message, and not only shares one.
    causes_message: bool
    # The seconds until its notice is due. None if the card says it.
    delay: float | None


def schedule(
    incident: Incident, now: float, priority: Priority, *, at_once: bool, differs: bool, flood: bool
) -> Telling:
    """Notes on the incident when its next message is due. `at_once` is for a closed card and for graver news.

    News that `differs` from the last message is never taken as part of it.
    """
    if incident.listed:
        incident.told, incident.due = now, 0
        return Telling(True, None)
    waiting = 0 < incident.due - now <= _SHARED_S
    if incident.due and not waiting:
        incident.told, incident.due = incident.due, 0
    urgent, since = priority >= Priority.URGENT, abs(now - incident.told)
    if not (at_once or differs or waiting) and since <= (_SAME_URGENT_MESSAGE_S if urgent else _SAME_MESSAGE_S):
        return Telling(False, None)
    pause = _SHARED_S if incident.shared else _FLOOD_S if flood else _URGENT_S if urgent else _OTHER_S
    delay = 0 if at_once else max(pause - since, 0)
    if waiting and incident.due - now <= delay + 1:
        return Telling(False, incident.due - now)
    incident.told, incident.due = (incident.told, now + delay) if delay else (now, 0)
    return Telling(True, delay)
