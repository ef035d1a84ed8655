"""The link behind Open in Wazuh."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from triage.phrases import utc_stamp
from triage.records import Incident
from triage.store import Store
from wazuh_integration.alert import Alert, HostKind

# The older form of a link to Discover. Before Wazuh 4.8 it is the only one, and later dashboards convert it.
_DISCOVER = (
    "/app/discover#/?_g=(time:(from:'{from}',to:'{to}'))&_a=(index:'{index}',query:(language:kuery,query:'{query}'))"
)
_MARGIN_S = 900
# A link counts towards the size of its card, so only a small incident names each of its alerts.
_MOST_IDS, _MOST_RULES, _MOST_HOSTS = 12, 20, 8


class _Schema(NamedTuple):
    pattern: str
    id: str
    rule: str
    host: str


_ALERTS = _Schema("wazuh-alerts-*", "id", "rule.id", "agent.name")
_FINDINGS = _Schema("wazuh-findings-v5*", "_id", "wazuh.rule.id", "wazuh.agent.name")
# The rule of a Wazuh 5 finding has a UUID, where that of an alert has a number.
_FINDING_RULE = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def incident_link(template: str, store: Store, incident: Incident) -> str:
    """`template` is `dashboard_url`. Without a placeholder it is taken for the dashboard's address."""
    if not template:
        return ""
    if "{" not in template:
        template = template.rstrip("/") + _DISCOVER
    shown = incident.primary_step.shown
    alerts = [decision.alert for decision in store.alerts.of_incident(incident.id, 0, incident.last_seq, _MOST_IDS)]
    alerts += [d.alert for step in incident.steps[:_MOST_RULES] if (d := store.alerts.get(step.seq))]
    schema = _FINDINGS if _FINDING_RULE.fullmatch(shown.rule_id) else _ALERTS
    times = [incident.first, incident.last, *(step.shown.time for step in incident.steps)]
    plain = {"id": shown.id, "rule_id": shown.rule_id, "host": shown.host, "node": shown.node}
    plain |= {"from": utc_stamp(min(times) - _MARGIN_S), "to": utc_stamp(max(times) + _MARGIN_S)}
    values = {name: quote(_harmless(value), safe="") for name, value in plain.items()}
    values |= {"index": schema.pattern, "query": quote(_query(incident, alerts, schema), safe=":")}
    return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), template)


def _query(incident: Incident, alerts: Sequence[Alert], schema: _Schema) -> str:
    """The incident's alerts by their ids if they are few, and otherwise by their rules and hosts."""
    ids = list(dict.fromkeys(alert.id for alert in alerts))
    if incident.count <= min(len(ids), _MOST_IDS) and all(re.fullmatch(r"[\w.:-]{1,80}", each) for each in ids):
        return _any_of(schema.id, ids)
    rules = list(dict.fromkeys(step.shown.rule_id for step in incident.steps))
    names = list(incident.hosts.values())
    # A device or a cloud account is not an agent, and is filed under the name of whatever carried its alerts.
    agents = {a.host.name for a in alerts if a.host.kind is HostKind.AGENT and not a.host.reporter}
    by_host = incident.host_count <= _MOST_HOSTS and all(name in agents and name == _harmless(name) for name in names)
    if by_host and len(rules) > _MOST_RULES:
        return _any_of(schema.host, names)
    by_rule = _any_of(schema.rule, rules)
    return f"{by_rule} and {_any_of(schema.host, names)}" if by_host else by_rule


def _any_of(field: str, values: Iterable[str]) -> str:
    quoted = " or ".join(f'"{_harmless(value)}"' for value in values)
    return f"{field}:({quoted})"


def _harmless(value: str) -> str:
    """A value may land inside a query inside Rison. Leaving out what either would read is safer than escaping twice."""
    return re.sub(r"[^\w .:@-]", "", value)
