"""The stored alerts, read in the way that back-tests and the check for blocked rules need them."""

from collections.abc import Collection, Iterator
from typing import Any

from triage.store import Store
from triage.store.raw_alerts import CUT
from wazuh_integration.alert import Alert, Host, Rule
from wazuh_integration.parser import NotAnAlert, Parser


class RuleHistory:
    def __init__(self, store: Store) -> None:
        self._store = store

    def whole_alert(self, seq: int, parser: Parser) -> Alert | None:
        """The alert as it is read today. None if its raw form has been pruned, or was stored in part only."""
        try:
            alert = parser.parse(self._store.alerts.raw_line(seq) or b"")
        except NotAnAlert:
            return None
        # An alert from `labels export` has no raw fields.
        return alert if alert.fields and CUT not in alert.fields else None

    def first_raw_seq(self) -> int | None:
        seq: int | None = self._store.value("SELECT first_seq FROM raws ORDER BY last_seq LIMIT 1")
        return seq

    def rules(self) -> dict[int, Rule]:
        """Wazuh's rules, by the numbers under which alerts refer to them."""
        sql = "SELECT id FROM records WHERE key = '' AND json_extract(body, '$.signature') IS NOT NULL"
        return {number: self._store.alerts.record(number, Rule) for (number,) in self._store.run(sql).fetchall()}

    def hosts(self) -> dict[int, Host]:
        """By the numbers under which alerts refer to them. A host has several if its address has changed."""
        rows = self._store.run("SELECT id FROM records WHERE key != ''").fetchall()
        return {number: self._store.alerts.record(number, tuple[str, Host])[1] for (number,) in rows}

    def alerts(
        self, first_seq: int, last_seq: int, rules: Collection[int] | None, hosts: Collection[int] | None
    ) -> Iterator[tuple[Any, ...]]:
        """The columns that are named below, oldest first."""
        narrowed = "".join(
            f" AND +{column} IN ({', '.join(map(str, numbers))})"
            for column, numbers in (("rule", rules), ("host", hosts))
            if numbers is not None
        )
        columns = "seq, ms, forwarded, findings, reason, outcome, incident, rule, host, source, destination, account"
        return self._store.run(
            f"SELECT {columns}, facts FROM alerts WHERE seq BETWEEN ? AND ?{narrowed} "
            "AND reason != 'own_event' ORDER BY seq",
            first_seq,
            last_seq,
        )
