"""A host or an account: what is usual for it, what was new, and its logons."""

from typing import Any

from flask import Blueprint, abort, render_template, request

from triage.console.pages.incidents import lines_of
from triage.console.visit import visit
from triage.responses.wording import agent_in_words
from triage.store.agents import Agents
from triage.store.incident_keys import IncidentKeys
from triage.store.profiles import logons, recurrences
from triage.store.unmasked_search import Query, UnmaskedSearch, host_records
from wazuh_integration.alert import HostKind

pages = Blueprint("profiles", __name__)
_MOST_ALERTS, _MOST_ROWS, _MOST_INCIDENTS, _USUAL_DAYS = 10_000, 15, 8, 3


def _profile(query: Query) -> dict[str, Any]:
    store = visit.parts.store
    matches = UnmaskedSearch(store, query).newest(_MOST_ALERTS)
    if not (latest := visit.whole(matches.numbers[:1])):
        abort(404, "No stored alert names it.")
    found = recurrences(store, matches.numbers)
    usual = sorted((each for each in found if each.days >= _USUAL_DAYS), key=lambda each: (-each.days, -each.alerts))
    new = sorted((each for each in found if each.days < _USUAL_DAYS), key=lambda each: -each.first)
    examples = visit.whole(each.latest_seq for each in (*usual[:_MOST_ROWS], *new[:_MOST_ROWS]))
    return {
        "latest": latest[0],
        "alerts": len(matches.numbers),
        "has_more": bool(matches.next_seq),
        "since": min((each.first for each in found), default=latest[0].alert.time),
        "usual": usual,
        "new": new,
        "most": _MOST_ROWS,
        "usual_days": _USUAL_DAYS,
        "wholes": {each.seq: each for each in examples},
        "logons": logons(store, matches.numbers),
    }


@pages.get("/host")
def host() -> str:
    store = visit.parts.store
    profile = _profile(Query(hosts=host_records(store, key=request.args.get("key") or abort(400))))
    found = profile["latest"].alert.host
    agent = Agents(store).get(found.key.partition("/")[0]) if found.kind is HostKind.AGENT else None
    return render_template(
        "profile.html",
        **profile,
        name=found.name,
        host=found,
        agent=agent and agent_in_words(found.name, agent, visit.parts.config.zone),
        assets=visit.parts.site.knowledge.inventory.of_host(found),
        incidents=lines_of(IncidentKeys(store).of_host(found.name)[:_MOST_INCIDENTS]),
    )


@pages.get("/account")
def account() -> str:
    name = request.args.get("name") or abort(400)
    incidents = lines_of(IncidentKeys(visit.parts.store).of_account(name)[:_MOST_INCIDENTS])
    profile = _profile(Query(account=name))
    return render_template("profile.html", **profile, name=name, host=None, agent="", assets=(), incidents=incidents)
