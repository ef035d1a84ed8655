"""Opens an incident for each suppressed alert that an analyst has called a threat."""

from rules.enrichment import Knowledge
from rules.matching import compile_match
from triage.config import Config
from triage.incidents.actions import copy_to_incident, show_progress
from triage.incidents.grouping import source_of
from triage.incidents.verdicts import active_verdicts, current
from triage.policy.evidence import concerned
from triage.privacy.disclosure import disclose
from triage.records import Decision, Incident, Priority, Step
from triage.store import Store
from triage.store.marks import LAST_INCIDENT
from triage.store.missed_threats import MissedThreats


def open_missed_threats(config: Config, store: Store, knowledge: Knowledge, now: float) -> list[Incident]:
    """Only the pipeline may call this, between two batches: during a batch it gives out incident numbers itself."""
    missed, opened = MissedThreats(store), []
    for seq in missed.waiting():
        with store.transaction():
            decision = store.alerts.get(seq)
            verdicts = active_verdicts(store.actions.about(None, seq)).get(0)
            if not decision or not verdicts or current(verdicts).kind != "threat":
                missed.withdraw(seq)
                continue
            number = LAST_INCIDENT.read(store) + 1
            incident = _incident_of(number, store.alerts.whole(decision), config, knowledge)
            LAST_INCIDENT.write(store, number)
            store.incidents.save([incident], now)
            missed.opened(seq, number)
            for verdict in verdicts:
                copy_to_incident(store, verdict, incident)
            show_progress(store, incident, now)
            store.audit.record("wazuh-triage", "missed threat opened", now, incident=number, alert=seq)
        opened.append(incident)
    return opened


def _incident_of(number: int, decision: Decision, config: Config, knowledge: Knowledge) -> Incident:
    alert, enriched = decision.alert, knowledge.enrich(decision.alert)
    shown = disclose(alert, config.show_fields, enriched.kind, enriched.device)
    routes = (route for route in config.slack.routes if compile_match(route.match, route.exclude).holds(enriched))
    host = concerned(alert)
    step = Step(
        pattern=decision.pattern,
        dedup_key=decision.dedup_key,
        subject=alert.subject,
        seq=decision.seq,
        reason=decision.reason,
        score=decision.score,
        priority=Priority.URGENT,
        shown=shown,
    )
    return Incident(
        id=number,
        first=alert.time,
        last=alert.time,
        count=1,
        last_seq=decision.seq,
        round=decision.seq,
        priority=Priority.URGENT,
        steps=[step],
        hosts={host: shown.host if host == alert.subject else host},
        host_count=1,
        sources=[source] if (source := source_of(alert)) else [],
        assets={asset.name: asset.core for asset in enriched.assets},
        routes=[next((route.channel for route in routes), "")],
        accounts=[shown.account] if shown.account else [],
        targets=[shown.destination] if shown.destination else [],
    )
