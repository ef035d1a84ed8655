"""Reads what Slack sends for a click, a form, a command or a visit to the Home tab into a `Request`."""

from typing import Any

from msgspec.structs import replace

from triage.messages import Request

# The action of a card's menu. Each entry's value holds the incident, and then a button's action and value.
MENU = "menu"
_PICKED = ("value", "selected_user", "selected_date", "selected_time", "selected_date_time")


def _at(payload: Any, *path: str) -> Any:
    for key in path:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload


def text_at(payload: Any, *path: str) -> str:
    """The text under these keys, or nothing if the payload has another shape."""
    value = _at(payload, *path)
    return value if isinstance(value, str) else ""


def to_request(payload: dict[str, Any], envelope: str) -> Request | None:
    """None for anything that the bot does not answer."""
    if "command" in payload:
        return _command(payload, envelope)
    if text_at(payload, "event", "type") == "app_home_opened" and text_at(payload, "event", "tab") == "home":
        user = text_at(payload, "event", "user")
        return Request("home", "home", "", user, user, text_at(payload, "team_id"), "", envelope, surface="home")
    if payload.get("type") == "block_actions" and payload.get("actions"):
        return _click(payload, envelope)
    if payload.get("type") == "view_submission":
        return _form(payload, envelope)
    return None


def _command(payload: dict[str, Any], envelope: str) -> Request:
    word, _, rest = " ".join(text_at(payload, "text").split()).partition(" ")
    user, trigger = text_at(payload, "user_id"), text_at(payload, "trigger_id")
    return Request(
        kind="command",
        action=word.lower(),
        value=rest,
        user=user,
        name=text_at(payload, "user_name") or user,
        team=text_at(payload, "team_id"),
        channel=text_at(payload, "channel_id"),
        id=trigger or envelope,
        trigger=trigger,
        reply_url=text_at(payload, "response_url"),
    )


def _chosen(field: Any) -> str:
    """What a button, menu, picker or text box holds. Several choices are put on a line each."""
    if options := _at(field, "selected_options"):
        return "\n".join(text_at(option, "value") for option in options)
    values = (_at(field, "selected_option", "value"), *(_at(field, key) for key in _PICKED))
    return next((str(value) for value in values if value is not None), "")


def _form(payload: dict[str, Any], envelope: str) -> Request:
    """A submitted form. A click has the same sender, and inside a form the same fields."""
    user, view = text_at(payload, "user", "id"), payload.get("view")
    # In a shared channel `team` is the app's workspace, whoever clicked. A user from elsewhere gets no team.
    teams = {text_at(payload, "team", "id"), text_at(payload, "user", "team_id")} - {""}
    # Slack does not say which channel a form was opened from, so the form's value begins with it.
    channel, _, value = text_at(view, "private_metadata").partition(" ")
    fields = _at(view, "state", "values") or {}
    return Request(
        kind="form",
        action=text_at(view, "callback_id"),
        value=value,
        user=user,
        name=text_at(payload, "user", "username") or text_at(payload, "user", "name") or user,
        team=teams.pop() if len(teams) == 1 else "",
        channel=channel,
        id=text_at(view, "id") or envelope,
        trigger=text_at(payload, "trigger_id"),
        answers={name: _chosen(field).strip() for block in fields.values() for name, field in block.items()},
        view=text_at(view, "id"),
    )


def _click(payload: dict[str, Any], envelope: str) -> Request:
    request, action = _form(payload, envelope), payload["actions"][0]
    what, value = text_at(action, "action_id"), _chosen(action)
    incident = ""
    if what == MENU:
        incident, what, value = (*value.split(" ", 2), "", "")[:3]
    in_message = "ephemeral" if _at(payload, "container", "is_ephemeral") else "message"
    return replace(
        request,
        kind="click",
        action=what,
        value=value,
        channel=text_at(payload, "channel", "id") or text_at(payload, "container", "channel_id") or request.channel,
        id=f"{request.user} {what} {value} {text_at(action, 'action_ts') or envelope}",
        reply_url=text_at(payload, "response_url"),
        surface={"home": "home", "modal": "form"}.get(text_at(payload, "view", "type"), in_message),
        message_ts=text_at(payload, "container", "message_ts") or text_at(payload, "message", "ts"),
        blocks=tuple(_at(payload, "message", "blocks") or ()),
        menu_of=int(incident) if incident.isdecimal() else 0,
    )
