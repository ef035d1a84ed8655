"""Puts each day's totals of what was hidden into the audit log, so that they are chained and signed with it."""

from datetime import datetime

from triage.config import Config
from triage.store import Store
from triage.store.marks import Mark

# The last alert that has been counted.
_TOTALLED = Mark("hidden_totalled_seq", 0)


def record_hidden_totals(config: Config, store: Store, now: float) -> None:
    """Counts what arrived before today, by the day of its timestamp. A late alert adds a second entry for its day."""
    midnight = datetime.fromtimestamp(now, config.zone).replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    first_seq, last_seq = _TOTALLED.read(store) + 1, store.alerts.first_seq_since(midnight.timestamp()) - 1
    if last_seq < first_seq:
        return
    days = store.statistics.hidden_between(first_seq, last_seq, config.zone)
    with store.transaction():
        for day, reasons in sorted(days.items()):
            totals = {"day": str(day), "alerts": reasons.total(), "reasons": dict(reasons.most_common())}
            store.audit.record("wazuh-triage", "hidden", now, **totals, among=[first_seq, last_seq])
        _TOTALLED.write(store, last_seq)
