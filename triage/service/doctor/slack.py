"""Checks the Slack app: its tokens, its scopes, its channels and its Home tab."""

from foundation.errors import InputError
from slack_bot.client import Slack, SlackError
from slack_bot.handlers.home import HOME_OPENED
from triage.config import Config, Secrets
from triage.messages import Item, Message
from triage.responses import asking
from triage.service.doctor.findings import Finding, Findings, Grade, failed, ok, warning
from triage.service.main import slack_client
from triage.store import Store

_TEST_MESSAGE = Message("TEST: this is not an alert", (Item("Sent by wazuh-triage doctor. Cards reach this channel."),))
_ADD_SCOPES = "Add that under OAuth & Permissions, and reinstall the app."
# Slack has no call that shows an app's settings to its own bot, so this goes by use.
_NO_HOME_TAB = (
    "Nobody has opened the app's Home tab yet. An app from an older manifest has none: at api.slack.com/apps, switch "
    "on Home Tab under App Home, add the bot event app_home_opened under Event Subscriptions, and reinstall the app. "
    "Or paste slack_bot/manifest.yaml under App Manifest. `/triage open` shows the same queue without it."
)
_NO_ASK = (
    "Cards offer no Ask, since the app lacks {scopes}. At api.slack.com/apps, add that under OAuth & Permissions, "
    "switch on Messages Tab under App Home, and reinstall the app. Or paste slack_bot/manifest.yaml under App Manifest."
)


def check_slack(config: Config, secrets: Secrets, store: Store | None, test_card: bool) -> Findings:
    settings = config.slack
    if not settings.channel:
        grade = failed if secrets.bot_token else warning
        yield grade("slack", "No channel, so nothing reaches Slack. Set `slack.channel`.")
        return
    if not secrets.bot_token:
        raise InputError(f"SLACK_BOT_TOKEN is not set. Put it in {config.secrets_file or 'the environment'}.")
    slack = slack_client(config, secrets)
    team, scopes = slack.identity()
    yield ok("bot token", f"workspace {team}")
    if scopes is not None:
        yield _check_scopes(config, scopes)
        if missing := [scope for scope in asking.SCOPES if scope not in scopes]:
            yield Finding(Grade.NOTE, "ask", _NO_ASK.format(scopes=", ".join(missing)))
    yield _check_app_token(slack, secrets.app_token)
    for channel in dict.fromkeys(
        (settings.channel, config.digest.channel, *(each.channel for each in settings.routes))
    ):
        if channel:
            yield _check_channel(slack, channel, test_card)
    if secrets.app_token and not (store and HOME_OPENED.read(store)):
        yield Finding(Grade.NOTE, "home tab", _NO_HOME_TAB)


def _check_scopes(config: Config, scopes: list[str]) -> Finding:
    needed = ["chat:write", "commands"]
    if any(member.startswith("S") for member in (*config.slack.analysts, *config.slack.leads)):
        needed.append("usergroups:read")
    if missing := [scope for scope in needed if scope not in scopes]:
        return failed("scopes", f"The app lacks {', '.join(missing)}. {_ADD_SCOPES}")
    missing = [scope for scope in ("channels:read", "groups:read") if scope not in scopes]
    if missing and not config.slack.analysts:
        return warning(
            "scopes",
            f"The app lacks {', '.join(missing)}, so it cannot see who is in its channels, and answers only inside "
            f"them. {_ADD_SCOPES} Or list `slack.analysts`.",
        )
    return ok("scopes", ", ".join(scopes))


def _check_app_token(slack: Slack, token: str) -> Finding:
    if not token:
        return warning("app token", "SLACK_APP_TOKEN is not set, so cards have no buttons.")
    try:
        slack.check_app_token(token)
    except SlackError as error:
        return failed(
            "app token", f"Slack: {error.word}. SLACK_APP_TOKEN must be an xapp- token with connections:write."
        )
    return ok("app token", "Socket Mode is open")


def _check_channel(slack: Slack, channel: str, test_card: bool) -> Finding:
    try:
        if test_card:
            slack.post(channel, _TEST_MESSAGE)
            return ok("channel", f"{channel}, with a test card")
        slack.check_channel(channel)
        return ok("channel", channel)
    except SlackError as error:
        if test_card or error.trouble == "channel":
            return failed("channel", f"{channel}: {error}")
        return warning("channel", f"{channel}: {error} Try --test-card.")
