"""Slack's Web API. A call is made once; a failure says what kind it is, and the caller owns the retry."""

import logging
import threading
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from slack_sdk import WebClient, WebhookClient

from foundation.web import proxy_for, tls_context
from slack_bot.blocks import card_payload, form_view, home_view, message_payload, message_view
from slack_bot.edits import ClickedMessages
from slack_bot.errors import SlackError, classify
from slack_bot.payloads import text_at
from triage.messages import Card, Form, Message, Request
from triage.summaries.text import notification

__all__ = ["Slack", "SlackError", "sdk_log"]

_TIMEOUT_S = 15
_MOST_PAGES = 50
# For a preview Slack fetches the link, which may be an attacker's, or one that works only once.
_NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}

# The SDK logs whole requests and connection URLs, which hold alert text and tickets.
sdk_log = logging.Logger("slack_sdk", logging.CRITICAL + 1)


def _view_id(answer: Any) -> str:
    if view := text_at(answer.data, "view", "id"):
        return view
    raise SlackError("outage", "an answer without a view")


def _ids(answer: Any, key: str) -> list[str]:
    if isinstance(ids := answer.get(key), list):
        return [str(member) for member in ids]
    raise SlackError("outage", f"an answer without {key}")


class Slack:
    def __init__(self, token: str, api_url: str, proxy: str = "", ca_file: str = "", clicks: bool = True) -> None:
        """Without `clicks` nobody listens for buttons, so none are drawn."""
        context = tls_context(ca_file, "slack.ca_file")
        self.clicks = clicks
        self.web = WebClient(
            token, api_url.rstrip("/") + "/", _TIMEOUT_S, ssl=context, logger=sdk_log, retry_handlers=[]
        )
        self.web.proxy = proxy or proxy_for(api_url) or None
        self._clicked, self._editing = ClickedMessages(), threading.Lock()

    def _call(self, method: str, **arguments: Any) -> Any:
        if not self.web.token:
            raise SlackError("credentials", "not_authed")
        try:
            answer = getattr(self.web, method)(**arguments)
        except Exception as error:  # An odd answer makes the SDK raise anything, from LookupError to TypeError.
            raise classify(error) from None
        if not isinstance(answer.data, dict):
            raise SlackError("outage", "an answer that is not a JSON object")
        return answer

    def _send(self, method: str, content: Card | Message, **arguments: Any) -> Any:
        """If Slack refuses the blocks, plainer ones, and then text alone."""
        for plainer in (False, True):
            payload = self._payload(content, plainer)
            try:
                return self._call(method, **payload, **arguments)
            except SlackError as error:
                if error.trouble != "payload":
                    raise
        return self._call(method, text=payload["text"][:300], **arguments)

    def _payload(self, content: Card | Message, plainer: bool = False) -> dict[str, Any]:
        if isinstance(content, Card):
            return card_payload(content, self.clicks, plainer)
        return message_payload(content, self.clicks, plainer)

    def post(self, channel: str, content: Card | Message, thread: str = "", broadcast: bool = False) -> tuple[str, str]:
        """The channel's id and the message's `ts`."""
        where = {"thread_ts": thread, "reply_broadcast": broadcast} if thread else {}
        answer = self._send("chat_postMessage", content, channel=channel, **where, **_NO_PREVIEWS)
        if not isinstance(answer.get("ts"), str):
            raise SlackError("outage", "an answer without a message id")
        return text_at(answer.data, "channel") or channel, answer["ts"]

    def post_direct(self, user: str, message: Message) -> tuple[str, str]:
        """A direct message, and where it stands. Needs the scope im:write, and the app's Messages tab."""
        if channel := text_at(self._call("conversations_open", users=user).data, "channel", "id"):
            return self.post(channel, message)
        raise SlackError("outage", "an answer without a channel")

    def update(self, channel: str, ts: str, content: Card | Message) -> None:
        """Slack notifies nobody of an edit."""
        self._send("chat_update", content, channel=channel, ts=ts, parse="none")

    def publish_home(self, user: str, message: Message) -> None:
        """Make the message that user's Home tab."""
        self._call("views_publish", user_id=user, view=home_view(message))

    def reply(self, request: Request, message: Message, fallback_channel: str) -> None:
        """Answer so that only the asking user sees it.

        The Home tab and forms belong to no channel, so there the answer pops up. If it is too late for that, the
        answer goes to the fallback channel.
        """
        if request.kind == "click" and not request.reply_url and (request.surface == "form" or not request.channel):
            with suppress(SlackError):
                method = "views_push" if request.surface == "form" else "views_open"
                self._call(method, trigger_id=request.trigger, view=message_view(message))
                return
        self.post_ephemeral(request.channel or fallback_channel, request.user, request.reply_url, message)

    def post_ephemeral(self, channel: str, user: str, reply_url: str, message: Message) -> None:
        """Only that user sees it. The reply URL also works in a channel that the bot is not in."""
        if self._is_slack(reply_url):
            with suppress(SlackError):
                self._respond(reply_url, message, replace=False)
                return
        self._send("chat_postEphemeral", message, channel=channel, user=user)

    def replace(self, request: Request, message: Message) -> None:
        """Replace the whole message that a click came from, even one that only the user sees."""
        if request.blocks:
            with self._editing:
                self.update(request.channel, request.message_ts, message)
                self._clicked.forget(request)
        elif self._is_slack(request.reply_url):
            self._respond(request.reply_url, message, replace=True)

    def remove_buttons(self, request: Request, note: str) -> bool:
        """Put the note in place of the row of buttons that was clicked, and keep the rest of the message.

        Returns False where that cannot be done: in a view, and in a message that only the user sees.
        """
        with self._editing:
            blocks = self._clicked.without_buttons(request, note)
            if blocks is None:
                return False
            where = {"channel": request.channel, "ts": request.message_ts}
            self._call(
                "chat_update",
                **where,
                text=notification(text_at(blocks[0], "text", "text")),
                blocks=blocks,
                parse="none",
            )
            self._clicked.remember(request, blocks)
        return True

    def _is_slack(self, reply_url: str) -> bool:
        reply_host, api_host = urlsplit(reply_url).hostname or "", urlsplit(self.web.base_url).hostname or ""
        return f".{reply_host}".endswith(f".{api_host}")

    def _respond(self, reply_url: str, message: Message, replace: bool) -> None:
        hook = WebhookClient(reply_url, _TIMEOUT_S, ssl=self.web.ssl, logger=sdk_log, retry_handlers=[])
        hook.proxy = self.web.proxy
        payload = self._payload(message)
        try:
            answer = hook.send_dict(
                {**payload, **_NO_PREVIEWS, "response_type": "ephemeral", "replace_original": replace}
            )
        except Exception as error:  # See `_call`.
            raise classify(error) from None
        if answer.status_code != 200:
            raise SlackError("outage", f"HTTP {answer.status_code}")

    def open_form(self, trigger: str, form: Form) -> str:
        """The form's id."""
        return _view_id(self._call("views_open", trigger_id=trigger, view=form_view(form)))

    def update_form(self, form_id: str, form: Form) -> None:
        self._call("views_update", view_id=form_id, view=form_view(form))

    def identity(self) -> tuple[str, list[str] | None]:
        """The workspace's id, and the token's scopes if Slack says them."""
        answer = self._call("auth_test")
        scopes = next((value for name, value in answer.headers.items() if name.lower() == "x-oauth-scopes"), None)
        return str(answer.get("team_id") or ""), None if scopes is None else scopes.replace(" ", "").split(",")

    def user_with_address(self, mail_address: str) -> str:
        """The member's id, or "" if there is none. Needs the scopes users:read and users:read.email."""
        try:
            answer = self._call("users_lookupByEmail", email=mail_address)
        except SlackError as error:
            if error.word == "users_not_found":
                return ""
            raise
        return text_at(answer.data, "user", "id")

    def name_of(self, user: str) -> str:
        """Needs the scope users:read."""
        member = self._call("users_info", user=user).data
        return text_at(member, "user", "real_name") or text_at(member, "user", "name") or user

    def group_members(self, group: str) -> list[str]:
        return _ids(self._call("usergroups_users_list", usergroup=group), "users")

    def channel_members(self, channel: str) -> list[str]:
        """Needs the scope channels:read, or groups:read for a private channel."""
        members: list[str] = []
        cursor = ""
        for _ in range(_MOST_PAGES):
            answer = self._call("conversations_members", channel=channel, limit=1000, cursor=cursor or None)
            members += _ids(answer, "members")
            if not (cursor := text_at(answer.data, "response_metadata", "next_cursor")):
                break
        return members

    def check_app_token(self, token: str) -> None:
        self._call("apps_connections_open", app_token=token)

    def check_channel(self, channel: str) -> None:
        """The bot whispers to itself: nobody sees that, and it needs no scope to read channels."""
        self._call("chat_postEphemeral", channel=channel, user=self._call("auth_test").get("user_id"), text="A check")
