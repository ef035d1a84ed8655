"""What a response would do for an incident, spelled out for the person who must confirm it."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

from foundation.hashing import short_hash
from rules.assets import Inventory
from triage.config import Config
from triage.config.responses import Response, Target
from triage.records import Incident
from triage.responses.deadlines import as_it_stands
from triage.responses.protection import Protection
from triage.responses.scenes import Scene, scenes_of
from triage.responses.scripts import script_of, seconds_of
from triage.responses.wording import account_of, exactly
from triage.store import Store
from triage.store.orders import Order, Orders

NEEDS_A_LEAD = "This concerns a core asset, so only a security lead may send it."


class Plan(NamedTuple):
    response: Response
    scene: Scene
    target: Target
    value: str
    # The host that it acts on. For an active response that is where the agent runs, which may be a sensor.
    host: str
    effect: str
    # The latest time that the same was confirmed, if that may still be in force.
    earlier: Order | None
    # A confirmation carries this. It stands for exactly this plan, and is good for one sending.
    token: str
    # All that the person must be shown.
    lines: tuple[str, ...]
    needs_lead: bool
    # Why nobody may send it, as a sentence, or empty.
    refusal: str

    @property
    def label(self) -> str:
        return f"{self.response.name}: {f'{self.value} on ' if self.value else ''}{self.host}"


def plans_for(
    config: Config, store: Store, inventory: Inventory, incident: Incident, now: float, resolve: bool = False
) -> Iterator[Plan]:
    """For each response, one for each distinct host and value that it suits. Those of the card's main step lead."""
    scenes, orders = list(scenes_of(store, incident)), Orders(store)
    protection, planned = Protection(config, store, inventory, resolve), set()
    for response in config.responses:
        for scene in (scene for scene in scenes if not scene.misfit(response)):
            target = scene.target_of(response)
            value, host = scene.value(target), scene.alert.host.name if response.command else scene.shown.host
            effect = short_hash(response.command or response.name, scene.alert.host.key, host, target, value)
            if (response, effect) in planned:
                continue
            planned.add((response, effect))
            latest = orders.latest(effect)
            standing = latest and as_it_stands(latest, now)
            earlier = standing if standing and standing.may_be_in_force(now) else None
            token = f"{short_hash(str(incident.id), effect, repr(response))}-{latest.attempt + 1 if latest else 1}"
            needs_lead = protection.concerns_a_core_asset(scene)
            plan = Plan(response, scene, target, value, host, effect, earlier, token, (), needs_lead, "")
            yield plan._replace(lines=tuple(_lines(plan, config.zone)), refusal=_refusal(plan, protection))


def _refusal(plan: Plan, protection: Protection) -> str:
    if plan.target == "account":
        return ""
    why = protection.of_host(plan.scene) if plan.target == "host" else protection.of_address(plan.value)
    if not why and plan.response.command and plan.value and plan.value == plan.scene.alert.host.address:
        why = f"{plan.value} is the address of {plan.host} itself"
    if not why:
        return ""
    is_a_guess = plan.target == "origin" and not script_of(plan.response).target
    advice = " If this response blocks no address, give it `target: host` in the config." if is_a_guess else ""
    return f"{plan.response.name} is refused: {why}.{advice}"


def _lines(plan: Plan, zone: tzinfo) -> Iterator[str]:
    response, facts = plan.response, plan.scene.facts
    given = f", for the {'account' if plan.target == 'account' else 'address'} {plan.value}" if plan.value else ""
    if response.command:
        yield f"Wazuh runs {response.command} on {plan.host} (agent {plan.scene.agent}) and no other host{given}."
    else:
        yield f"The webhook {response.name} is called about {plan.host}{given}."
    if does := response.description or script_of(response).does.format(value=plan.value):
        yield does
    if seconds := seconds_of(response):
        who = "The agent undoes it" if response.command else "Its receiver is to undo it"
        yield f"{who} after {exactly(seconds)}. It cannot be undone earlier from here."
    else:
        yield "It has no time limit and cannot be undone from here. Somebody must undo it by hand."
    if response.command and facts and facts.status not in ("", "active"):
        yield "The agent was not connected when Wazuh was last asked. Wazuh keeps no response for later."
    if plan.needs_lead:
        yield NEEDS_A_LEAD
    if plan.earlier:
        yield f"The same was confirmed before. {account_of(plan.earlier, zone)}"
