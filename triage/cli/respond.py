"""The command that sends a response for an incident."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from foundation.documents import suggestion
from foundation.errors import InputError
from triage.cli.options import config_option, say
from triage.config import Config, load_config, load_secrets
from triage.config.responses import Response
from triage.store.state import existing_store, operator

if TYPE_CHECKING:
    from triage.responses.plans import Plan


@click.command()
@click.argument("number", metavar="INCIDENT", type=click.IntRange(1, 2**62))
@click.argument("name", required=False)
@config_option
@click.option("--host", default="", help="One of the incident's hosts, in place of the one that names its card.")
@click.option("--value", default="", help="One of the incident's addresses or accounts, in the same way.")
@click.option("--yes", is_flag=True, help="Confirm without being asked.")
@click.option("--again", is_flag=True, help="Send it although the same may still be in force.")
def respond(number: int, name: str | None, config_file: Path, host: str, value: str, yes: bool, again: bool) -> None:
    """Send the response NAME for an incident's host and origin. Without NAME, list those that fit, and those sent.

    It exits with 0 only if Wazuh took the response for that agent, or the webhook's receiver accepted it.
    """
    from triage.engine.site import Site
    from triage.incidents.actions import Actor, Refusal
    from triage.responses.cards import agent_lines, history
    from triage.responses.scenes import scenes_of
    from triage.responses.sending import Responder
    from triage.responses.wording import account_of
    from triage.summaries.findings import ranked_steps
    from triage.upgrade import upgrade_stopped

    config = load_config(config_file)
    response = _named(config, name, config_file) if name else None
    if response:
        upgrade_stopped(config)
    store = existing_store(config, checked=False)
    if not (incident := store.incidents.get(number)):
        raise InputError(f"There is no incident {number}. `wazuh-triage incidents` lists the open ones.")
    responder = Responder(config, store, Site(config), load_secrets(config))
    if not store.is_older and (response is None or response.command):
        responder.refresh_agents()
    offers = responder.offers(incident)
    if response is None:
        lines = [plan.refusal or plan.label for plan in offers] or ["No response in the config fits this incident."]
        say("\n".join([*agent_lines(config, store, incident), *lines, *history(config, store, incident)]))
        return
    if not (plans := [plan for plan in offers if plan.response == response]):
        why = next((scene.misfit(response) for scene in scenes_of(store, incident)), "its alerts have been pruned")
        raise InputError(f"{response.name} does not fit incident {number}: {why}.")
    main = ranked_steps(incident)[0].shown
    plan = _chosen(plans, host, value, has_main_step=plans[0].scene.shown == main)
    if plan.earlier and not (again or plan.refusal):
        say(f"{account_of(plan.earlier, config.zone)}\nIt was not sent again. To do that, add --again.")
        sys.exit(not plan.earlier.was_taken)
    if not plan.refusal:
        say("\n".join(plan.lines))
        if not yes:
            click.confirm("Send it?", abort=True)
    try:
        # Whoever can read the API's password needs no leave from us, so the shell counts as a lead.
        order = responder.send(incident, plan.token, Actor("", operator(), ""), is_lead=True)
    except Refusal as refusal:
        raise InputError(str(refusal)) from None
    say(account_of(order, config.zone))
    sys.exit(not order.was_taken)


def _named(config: Config, name: str, config_file: Path) -> Response:
    by_name = {response.name.strip().lower(): response for response in config.responses}
    if not by_name:
        raise InputError(f"{config_file}: has no `responses`. Add {{name: block, command: firewall-drop600}}, say.")
    if name.strip().lower() not in by_name:
        raise InputError(f"{config_file}: has no response named {name!r}. {suggestion(name.lower(), list(by_name))}")
    return by_name[name.strip().lower()]


def _chosen(plans: list["Plan"], host: str, value: str, has_main_step: bool) -> "Plan":
    """The first is that of the step that names the card, if the response fits that step. No other is guessed at."""
    matching = [
        plan for plan in plans if host.lower() in ("", plan.host.lower()) and value.lower() in ("", plan.value.lower())
    ]
    if len(matching) == 1 or (has_main_step and not host and not value):
        return matching[0]
    choices = "; ".join(repr(plan.label) for plan in matching or plans)
    raise InputError(f"Choose one with --host and --value: {choices}.")


COMMANDS: list[click.Command] = [respond]
