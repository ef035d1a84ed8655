"""A copy of the list of agents in Wazuh's API, and the hosts that are known to have an address."""

from collections.abc import Iterable

import msgspec
from msgspec import structs

from triage.store.database import Database
from triage.store.marks import Mark
from wazuh_integration.alert import Host
from wazuh_integration.server_api import Agent

# When the copy was made, and the version that the API gave then.
AGENTS_READ, WAZUH_VERSION = Mark("agents_read", 0.0), Mark("wazuh_version", "")
# An agent that was heard this shortly before the copy is stored as heard at the time of the copy. Otherwise every
# connected agent's row would be written anew each time.
_JUST_HEARD_S, _AT_THE_COPY = 60, -1.0


class Agents:
    def __init__(self, database: Database) -> None:
        self._db = database

    def replace(self, agents: Iterable[Agent], now: float) -> None:
        rows = set()
        for agent in agents:
            if agent.last_contact > now - _JUST_HEARD_S:
                agent = structs.replace(agent, last_contact=_AT_THE_COPY)
            rows.add((agent.id, agent.address, msgspec.json.encode(agent).decode()))
        with self._db.transaction():
            stored = set(self._db.run("SELECT id, address, body FROM agents"))
            self._db.write_many("DELETE FROM agents WHERE id = ?", [row[:1] for row in stored - rows])
            self._db.write_many("INSERT OR REPLACE INTO agents VALUES (?, ?, ?)", rows - stored)
            AGENTS_READ.write(self._db, now)

    def get(self, number: str) -> Agent | None:
        body = self._db.value("SELECT body FROM agents WHERE id = ?", number)
        agent = msgspec.json.decode(body, type=Agent) if body else None
        if agent and agent.last_contact == _AT_THE_COPY:
            return structs.replace(agent, last_contact=AGENTS_READ.read(self._db))
        return agent

    def at(self, address: str) -> list[Agent]:
        rows = self._db.run("SELECT body FROM agents WHERE address = ?", address).fetchall()
        return [msgspec.json.decode(body, type=Agent) for (body,) in rows]

    def hosts_at(self, address: str) -> list[tuple[str, Host]]:
        """The hosts that had this address in a stored alert, each after the name of its manager."""
        rows = self._db.run("SELECT body FROM records WHERE key != '' AND instr(body, ?)", f'"{address}"').fetchall()
        found = (msgspec.json.decode(body, type=tuple[str, Host]) for (body,) in rows)
        return [(manager, host) for manager, host in found if host.address == address]
