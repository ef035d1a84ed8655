"""Commands that look up incidents and single alerts."""

import json
import time
from datetime import datetime, timezone
from pathlib import Path

import click

from foundation.errors import InputError
from slack_bot.card_details import notes_among
from slack_bot.handlers.alert_views import AlertViews
from slack_bot.handlers.incident_view import IncidentView
from slack_bot.handlers.queue_views import QueueViews, finished_this_shift
from slack_bot.memory import state_in_words
from triage.cli.options import config_option, say
from triage.config import load_config
from triage.engine.site import Site
from triage.incidents.life_cycle import status_of
from triage.incidents.queue import open_incidents
from triage.messages import Message
from triage.records import Incident
from triage.store import Store
from triage.store.incident_keys import IncidentKeys
from triage.store.state import existing_store
from triage.summaries.headline import title


def _print(message: Message) -> None:
    say("\n\n".join([message.title, *(item.text for item in message.items if item.text)]))


def _stamp(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="seconds") if seconds else None


def _as_json(store: Store, incident: Incident, now: float, handover: bool) -> str:
    actions = store.actions.about(incident.id)
    status = status_of(incident.round, actions, now)
    line = {
        "id": incident.id,
        "state": status.state.value,
        "urgent": incident.is_urgent,
        "owner": status.owner or None,
        "snoozed_until": _stamp(status.snoozed_until),
        "title": title(incident),
        "hosts": list(incident.hosts.values()),
        "accounts": incident.accounts,
        "alerts": incident.count,
        "first": _stamp(incident.first),
        "last": _stamp(incident.last),
    }
    if handover:
        notes = notes_among(actions)
        line["ending"] = None if status.state.is_open else state_in_words(store, incident, now)
        line["latest_note"] = notes[-1].text if notes else None
    return json.dumps(line)


@click.command()
@click.argument("number", type=click.IntRange(1, 2**62), required=False)
@click.option("--owner", help="Only the open incidents of this Slack user, by name or id.")
@click.option("--host", help="Every incident of this host or address, closed ones too.")
@click.option("--account", help="Every incident of this account, closed ones too.")
@click.option("--handover", is_flag=True, help="What the next shift must know.")
@click.option("--json", "as_json", is_flag=True, help="One JSON line for each incident.")
@config_option
def incidents(
    number: int | None,
    owner: str | None,
    host: str | None,
    account: str | None,
    handover: bool,
    as_json: bool,
    config_file: Path,
) -> None:
    """List the incidents that are not closed, or show incident NUMBER in full."""
    if sum(map(bool, (number, owner, host, account, handover))) > 1:
        raise click.UsageError("Give only one of NUMBER, --owner, --host, --account and --handover.")
    config, now = load_config(config_file), time.time()
    store = existing_store(config)
    one = store.incidents.get(number) if number else None
    if number and not one:
        raise InputError(f"No stored incident has the number {number}. Without a number, the open ones are listed.")
    views = QueueViews(config, store, now, paged=False)
    if as_json:
        numbers = [one.id] if one else _numbers(store, owner, host, account)
        finished = finished_this_shift(store, now) if handover else []
        for incident in filter(None, map(store.incidents.get, dict.fromkeys([*numbers, *finished]))):
            click.echo(_as_json(store, incident, now, handover))
    elif one:
        _print(IncidentView(config, store, Site(config)).details(one, whole=True))
    elif host or account:
        _print(views.of_host(host) if host else views.of_account(account or ""))
    else:
        _print(views.handover() if handover else views.owned_by(owner) if owner else views.open())


def _numbers(store: Store, owner: str | None, host: str | None, account: str | None) -> list[int]:
    if host or account:
        return IncidentKeys(store).of_host(host) if host else IncidentKeys(store).of_account(account or "")
    return [each.id for each in open_incidents(store, time.time(), owner)]


@click.command()
@click.argument("words", nargs=-1, required=True)
@config_option
def search(words: tuple[str, ...], config_file: Path) -> None:
    """Find alerts by anything that a card shows. Start with `suppressed` for suppressed alerts only."""
    config = load_config(config_file)
    _print(AlertViews(config, existing_store(config)).search(" ".join(words).split() or [""]))


@click.command()
@click.argument("alert_id")
@config_option
def why(alert_id: str, config_file: Path) -> None:
    """Show the decision on an alert, as it was made."""
    config = load_config(config_file)
    answer = AlertViews(config, existing_store(config)).why(alert_id.strip())
    if not answer.items:
        raise InputError(answer.title)
    say("\n\n".join(item.text for item in answer.items))


COMMANDS: list[click.Command] = [incidents, search, why]
