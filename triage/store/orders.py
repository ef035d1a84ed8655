"""Responses that a person confirmed, and how far each has come."""

from enum import Enum

import msgspec
from msgspec import Struct, structs

from triage.store.database import Database


class Stage(str, Enum):
    """The values are stored, and are the audit log's words."""

    # Nothing has left yet.
    CONFIRMED = "confirmed"
    # The request is leaving. If the process dies now, nobody knows whether it arrived.
    SENDING = "sending"
    # Wazuh has queued it for the agent.
    SENT = "sent"
    # The receiver of a webhook took it. No more is ever heard of those.
    ACCEPTED = "accepted"
    # Wazuh's own alerts say that the script started on the agent, and that it was called to undo its work.
    STARTED = "started"
    UNDONE = "undone"
    # It is known not to have run.
    FAILED = "failed"
    # There was no clear answer to the request.
    IN_DOUBT = "in doubt"
    # It was sent, and no alert of its start has come.
    NOT_HEARD_OF = "not heard of"


class Order(Struct, frozen=True):
    # Random. It travels with the request, and comes back in Wazuh's alerts about it.
    id: str
    incident: int
    # The same for the same response on the same host and value.
    effect: str
    attempt: int
    response: str
    host: str
    agent: str
    # What it acts on, as in the config, and that address or account.
    target: str
    value: str
    # After how long it is undone, or zero.
    seconds: int
    # Who confirmed it, and when. `user` is a Slack id, or empty for the shell.
    user: str
    name: str
    time: float
    stage: Stage = Stage.CONFIRMED
    # When it reached that stage, and why it failed or is in doubt.
    changed: float = 0
    cause: str = ""
    # The identity of the alert that reported its start ("add") and its end ("delete").
    reports: dict[str, tuple[int, int]] = {}

    @property
    def was_taken(self) -> bool:
        return self.stage in (Stage.SENT, Stage.ACCEPTED, Stage.STARTED, Stage.UNDONE, Stage.NOT_HEARD_OF)

    def may_be_in_force(self, now: float) -> bool:
        return self.stage not in (Stage.FAILED, Stage.UNDONE) and not (self.seconds and now > self.time + self.seconds)

    @property
    def alert_data(self) -> dict[str, str]:
        """The value, under the name that Wazuh's scripts read it by."""
        return {"dstuser" if self.target == "account" else "srcip": self.value} if self.value else {}


class Orders:
    """`triage.incidents.own_responses.advance` is the way to change a stage."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def _select(self, where: str, *values: object) -> list[Order]:
        rows = self._db.run(f"SELECT body FROM orders WHERE {where}", *values).fetchall()
        return [msgspec.json.decode(body, type=Order) for (body,) in rows]

    def get(self, order_id: str) -> Order | None:
        return next(iter(self._select("id = ?", order_id)), None)

    def attempt(self, effect: str, attempt: int) -> Order | None:
        return next(iter(self._select("effect = ? AND attempt = ?", effect, attempt)), None)

    def latest(self, effect: str) -> Order | None:
        return next(iter(self._select("effect = ? ORDER BY attempt DESC LIMIT 1", effect)), None)

    def of_incident(self, incident: int) -> list[Order]:
        return self._select("incident = ? ORDER BY rowid", incident)

    def under_way(self) -> list[Order]:
        return self._select("stage IN (?, ?, ?)", Stage.CONFIRMED.value, Stage.SENDING.value, Stage.SENT.value)

    def add(self, order: Order) -> None:
        row = order.id, order.incident, order.effect, order.attempt, order.stage.value
        self._db.write("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?)", *row, msgspec.json.encode(order).decode())

    def change(self, order: Order, **changes: object) -> Order:
        changed = structs.replace(order, **changes)
        body = msgspec.json.encode(changed).decode()
        self._db.write("UPDATE orders SET stage = ?, body = ? WHERE id = ?", changed.stage.value, body, order.id)
        return changed
