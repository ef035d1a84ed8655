"""Objects that matter even where a rule's objects change all the time. See detections/inputs/sensitive.yaml."""

from functools import lru_cache

from rules.detections.texts import clipped, path_text
from rules.sigma.shipped import OWN_FOLDER, shipped
from wazuh_integration.event import Event, ObjectKind


def sensitive(event: Event) -> str:
    """The class of the event's object, in words that a card can show, or "" for an ordinary object."""
    if event.sensitive:
        return "a sensitive object"
    return _class_of(clipped(event.object), event.object_kind) if event.object else ""


def is_sensitive_name(text: str) -> bool:
    """For a text that may be a path or the name of a group."""
    if "/" in text or "\\" in text:
        return bool(_class_of(clipped(text), ObjectKind.FILE))
    # One word, such as "admin", is more often the role of whoever acted. Many words are a sentence.
    return 0 < text.count(" ") <= 3 and bool(_class_of(clipped(text), ObjectKind.GROUP))


@lru_cache(maxsize=8192)
def _class_of(target: str, kind: ObjectKind) -> str:
    found = shipped(OWN_FOLDER / "inputs").match({"Object": path_text(target), "ObjectKind": kind.value})
    return found[0].title if found else ""
