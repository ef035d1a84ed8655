"""Sends a confirmed response: at once, at most once, and with a record of each stage.

There is no queue. The confirmation is stored before anything leaves, so a kill can lose a response, which the card
then says, but can never repeat one.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from secrets import token_hex

import msgspec

from foundation.web import NoAnswer, NotAccepted
from triage.config import Config, Secrets
from triage.engine.site import Site
from triage.incidents.actions import Actor, Refusal
from triage.incidents.own_responses import advance
from triage.phrases import utc_stamp
from triage.records import Incident
from triage.responses.deadlines import NOT_IN_TIME, SEND_WITHIN_S, as_it_stands
from triage.responses.plans import NEEDS_A_LEAD, Plan, plans_for
from triage.responses.scripts import seconds_of
from triage.store import Store
from triage.store.agents import AGENTS_READ, WAZUH_VERSION, Agents
from triage.store.orders import Order, Orders, Stage
from triage.webhooks.destination import Destination
from wazuh_integration.server_api import ApiError, ServerApi

log = logging.getLogger(__name__)
AGENTS_FRESH_S = 300
_STALE = "That response is no longer offered as it was shown, so nothing was sent. Please choose it again."


def server_api(config: Config, secrets: Secrets) -> ServerApi | None:
    api = config.wazuh_api
    return ServerApi(api.url, api.username, secrets.wazuh_api_password, api.ca_file) if api else None


def webhooks_of(config: Config, secrets: Secrets) -> dict[str, Destination]:
    """By the name of the response."""
    return {
        response.name: Destination(response, secrets, f"responses[{number}]")
        for number, response in enumerate(config.responses)
        if not response.command
    }


def copy_agents(api: ServerApi, store: Store, now: float) -> None:
    """Raises `ApiError`."""
    Agents(store).replace(list(api.agents()), now)
    with suppress(ApiError):
        WAZUH_VERSION.write(store, api.version())


class Responder:
    """For Slack, the console and the shell alike. Several threads and processes may use one state."""

    def __init__(
        self, config: Config, store: Store, site: Site, secrets: Secrets, clock: Callable[[], float] = time.time
    ) -> None:
        self._config, self._store, self._site, self._clock = config, store, site, clock
        self._api, self._webhooks = server_api(config, secrets), webhooks_of(config, secrets)

    def offers(self, incident: Incident) -> list[Plan]:
        """This calls no server."""
        return list(plans_for(self._config, self._store, self._site.knowledge.inventory, incident, self._clock()))

    def refresh_agents(self) -> None:
        """Renews the stored list of agents if it is old. Responses work without it, so a failure is not raised."""
        now = self._clock()
        if self._api and not 0 <= now - AGENTS_READ.read(self._store) <= 2 * AGENTS_FRESH_S:
            try:
                copy_agents(self._api, self._store, now)
            except ApiError as error:
                log.debug("The list of agents was not renewed, because %s", error)

    def send(self, incident: Incident, token: str, actor: Actor, is_lead: bool) -> Order:
        """Raises `Refusal`. For a token that has been used, it sends nothing and returns the order that it made."""
        now = self._clock()
        try:
            plan, attempt = self._confirmed_plan(incident, token, is_lead)
        except Refusal as refusal:
            self._store.audit.record(str(actor), "response refused", now, incident=incident.id, why=str(refusal))
            raise
        orders = Orders(self._store)
        with self._store.transaction():
            if earlier := orders.attempt(plan.effect, attempt):
                return as_it_stands(earlier, now)
            order = _order(plan, attempt, incident, actor, now)
            orders.add(order)
            self._audit(order, plan, actor)
        try:
            return self._carry_out(order, plan)
        except ApiError as error:
            in_doubt, cause = error.in_doubt, str(error)
        except NoAnswer as error:
            in_doubt, cause = error.may_have_arrived, f"the webhook's receiver was not reached ({error})"
        except NotAccepted as error:
            in_doubt, cause = error.status >= 500, f"the webhook's receiver answered {error}"
        stage = Stage.IN_DOUBT if in_doubt else Stage.FAILED
        return advance(self._store, order, (Stage.CONFIRMED, Stage.SENDING), stage, self._clock(), cause)

    def _confirmed_plan(self, incident: Incident, token: str, is_lead: bool) -> tuple[Plan, int]:
        """Everything is checked again, since the inventory or the config may have changed since it was shown."""
        digest, _, attempt = token.rpartition("-")
        inventory = self._site.knowledge.inventory
        for plan in plans_for(self._config, self._store, inventory, incident, self._clock(), resolve=True):
            current_digest, _, next_attempt = plan.token.rpartition("-")
            if digest == current_digest and attempt in map(str, range(1, int(next_attempt) + 1)):
                if plan.refusal or (plan.needs_lead and not is_lead):
                    raise Refusal(plan.refusal or NEEDS_A_LEAD)
                return plan, int(attempt)
        raise Refusal(_STALE)

    def _audit(self, order: Order, plan: Plan, actor: Actor) -> None:
        detail = {"response": order.response, "command": plan.response.command, "host": order.host}
        detail |= {"agent": order.agent, order.target: order.value or order.host}
        self._store.audit.record(
            str(actor),
            "response confirmed",
            order.time,
            incident=order.incident,
            request=order.id,
            seconds=order.seconds,
            **{key: value for key, value in detail.items() if value},
        )

    def _carry_out(self, order: Order, plan: Plan) -> Order:
        api = self._api if plan.response.command else None
        if api:
            # With a fresh token, whatever is slow or wrong with the login shows before the response is on its way.
            api.log_in()
        if self._clock() > order.time + SEND_WITHIN_S:
            return advance(self._store, order, (Stage.CONFIRMED,), Stage.FAILED, self._clock(), NOT_IN_TIME)
        order = advance(self._store, order, (Stage.CONFIRMED,), Stage.SENDING, self._clock())
        if order.stage is not Stage.SENDING:
            return order
        if api:
            api.respond(order.agent, plan.response.command, {"id": order.id, "data": order.alert_data})
        else:
            self._webhooks[order.response].send(order.id, _webhook_body(order, plan), self._clock())
        taken = Stage.SENT if api else Stage.ACCEPTED
        return advance(self._store, order, (Stage.SENDING, Stage.IN_DOUBT), taken, self._clock())


def _order(plan: Plan, attempt: int, incident: Incident, actor: Actor, now: float) -> Order:
    return Order(
        id=f"wazuh-triage-{token_hex(16)}",
        incident=incident.id,
        effect=plan.effect,
        attempt=attempt,
        response=plan.response.name,
        host=plan.host,
        agent=plan.scene.agent if plan.host == plan.scene.alert.host.name else "",
        target=plan.target,
        value=plan.value,
        seconds=seconds_of(plan.response),
        user=actor.user,
        name=actor.name,
        time=now,
        changed=now,
    )


def _webhook_body(order: Order, plan: Plan) -> bytes:
    """It holds nothing that a card would withhold."""
    return msgspec.json.encode(
        {
            "id": order.id,
            "type": "response.requested",
            "time": utc_stamp(order.time),
            "response": order.response,
            "incident": order.incident,
            "confirmed_by": order.name,
            "target": order.target,
            "value": order.value or order.host,
            "host": {"name": order.host, "address": plan.scene.shown.address, "agent": order.agent},
            "seconds": order.seconds or None,
        }
    )
