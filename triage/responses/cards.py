"""What responses and questions add to an incident's card and to its page in the console. Nothing here calls out."""

import time

from triage.config import Config
from triage.engine.site import Site
from triage.messages import Additions, Button
from triage.records import Incident
from triage.responses.asking import CAN_ASK, account_to_ask
from triage.responses.deadlines import as_it_stands
from triage.responses.scenes import scenes_of
from triage.responses.wording import account_of, agent_in_words, reply_to
from triage.store import Store
from triage.store.orders import Orders
from triage.store.questions import Questions

_ON_THE_CARD, _IN_THE_THREAD, _MOST_AGENTS = 3, 10, 3


def additions(config: Config, store: Store, site: Site, incident: Incident, now: float) -> Additions:
    scenes = list(scenes_of(store, incident)) if config.responses else []
    menu = [
        Button(f"{response.name}…", "respond", f"{incident.id} {response.name}")
        for response in config.responses
        if any(not scene.misfit(response) for scene in scenes)
    ]
    if CAN_ASK.read(store):
        menu.append(Button(f"Ask {account_to_ask(incident) or 'somebody'}…", "ask", str(incident.id)))
    lines = history(config, store, incident, now)
    older = lines[:-_ON_THE_CARD][-_IN_THE_THREAD:]
    return Additions(tuple(menu), tuple(lines[-_ON_THE_CARD:]), (*agent_lines(config, store, incident), *older))


def history(config: Config, store: Store, incident: Incident, now: float | None = None) -> list[str]:
    """Each response and question as it stands, with the latest news last."""
    orders = [as_it_stands(order, now or time.time()) for order in Orders(store).of_incident(incident.id)]
    lines = [(order.changed, account_of(order, config.zone)) for order in orders]
    lines += [(each.changed, reply_to(each, config.zone)) for each in Questions(store).of_incident(incident.id)]
    return [line for _, line in sorted(lines, key=lambda line: line[0])]


def agent_lines(config: Config, store: Store, incident: Incident) -> list[str]:
    """The system, groups and last contact of the incident's first few hosts."""
    if not config.wazuh_api:
        return []
    agents = {scene.facts: scene.alert.host.name for scene in scenes_of(store, incident) if scene.facts}
    return [agent_in_words(host, agent, config.zone) for agent, host in list(agents.items())[:_MOST_AGENTS]]
