"""Tells the leads when a site rule is blocked because it would hide a confirmed threat."""

import json

from triage.config import Config
from triage.engine.site import Site
from triage.messages import Item, Message
from triage.store import Store
from triage.store.marks import Mark

# The ids of the blocked rules that the leads know of, as a JSON list.
_TOLD = Mark("blocked rules", "[]")
_TITLE = "A rule would hide a confirmed threat, and is blocked. Narrow it, or add `allow_threats: yes`."
_MOST_NAMED = 10


class BlockedRules:
    def __init__(self, config: Config, store: Store, site: Site) -> None:
        self._config, self._store, self._site = config, store, site

    def report(self, now: float) -> None:
        store = self._store
        blocked, told = self._site.blocked(store), set(json.loads(_TOLD.read(store)))
        if blocked.keys() == told:
            return
        lines = [f"{rule} covers {threat}" for rule, threat in blocked.items() if rule not in told]
        if len(lines) > _MOST_NAMED:
            lines[_MOST_NAMED:] = [f"{len(lines) - _MOST_NAMED:,} more. `wazuh-triage rules list` shows them all."]
        with store.transaction():
            _TOLD.write(store, json.dumps(list(blocked)))
            if lines:
                store.outbox.queue_message(Message(_TITLE, tuple(map(Item, lines)), self._config.slack.leads), now)
