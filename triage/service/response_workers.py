"""Keeps stored what cards need to know from Wazuh's API and from Slack's app, so that no card waits for either."""

import logging
import threading
import time

from slack_bot.client import Slack, SlackError
from triage.config import Config, Secrets
from triage.responses import asking
from triage.responses.sending import AGENTS_FRESH_S, copy_agents, server_api
from triage.service.health import Health
from triage.service.intake import Worker
from triage.store import Store
from wazuh_integration.server_api import ApiError, ServerApi

log = logging.getLogger(__name__)
# A restart of Wazuh takes its API away for a while, and that is no fault.
_UNHEALTHY_AFTER = 3
_SCOPES_EVERY_S, _SCOPES_RETRY_S = 600, 30


def response_workers(
    config: Config, secrets: Secrets, store: Store, health: Health, slack: Slack | None
) -> dict[str, Worker]:
    workers: dict[str, Worker] = {}
    if api := server_api(config, secrets):
        workers["agents"] = lambda stop: _copy_agents(api, store, health, stop)
    if slack and secrets.bot_token and secrets.app_token:
        workers["scopes"] = lambda stop: _watch_scopes(slack, store, health, stop)
    return workers


def _copy_agents(api: ServerApi, store: Store, health: Health, stop: threading.Event) -> None:
    """It tries no sooner after a failure, since failed logins get the whole machine blocked, dashboard and all."""
    failures = 0
    while not stop.is_set():
        try:
            with health.surviving_the_disk("agents"):
                copy_agents(api, store, time.time())
        except ApiError as error:
            failures += 1
            log.warning("The list of agents was not read, because %s.", error)
            if failures >= _UNHEALTHY_AFTER:
                health.set("wazuh api", f"Responses through Wazuh would fail, because {error}.")
        else:
            failures = 0
            health.set("wazuh api", "")
        stop.wait(AGENTS_FRESH_S)


def _watch_scopes(slack: Slack, store: Store, health: Health, stop: threading.Event) -> None:
    """Cards offer Ask only while the app has the scopes for it. Reinstalling the app needs no restart."""
    while not stop.is_set():
        try:
            scopes = slack.identity()[1]
        except SlackError:  # The delivery of cards reports trouble with Slack.
            stop.wait(_SCOPES_RETRY_S)
            continue
        can_ask = int(scopes is None or set(asking.SCOPES) <= set(scopes))
        with health.surviving_the_disk("scopes"):
            if asking.CAN_ASK.read(store) != can_ask:
                asking.CAN_ASK.write(store, can_ask)
        stop.wait(_SCOPES_EVERY_S)
