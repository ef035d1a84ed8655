"""Decisions, the raw alerts behind them, and lines that were no alerts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

import msgspec
from msgspec import structs

from foundation.history import History, Loader
from model.features import SECOND_FEATURES, WIDTH
from model.meaning import MEANING, meaning
from rules.coarse_keys import coarse_key
from triage.privacy.disclosure import RedactedAlert, disclose
from triage.privacy.known import Known
from triage.records import Circumstances, Decision, Finding, Outcome
from triage.store.database import Database
from triage.store.marks import LAST_SEQ
from triage.store.older_rows import findings_behind
from triage.store.raw_alerts import unpack
from wazuh_integration.alert import Alert, Facts, Host, HostKind, Rule
from wazuh_integration.event import Event
from wazuh_integration.parser import NotAnAlert, Parser, decode_fields

COLUMNS = (
    "seq, ms, id, rule, host, source, destination, account, facts, circumstances, features, days, forwarded, reason, "
    "score, incident, pattern, habit, outcome, findings"
)
_STATIC, _SECOND = len(MEANING), len(SECOND_FEATURES)
_REJECTED_KEPT, _REJECTED_BYTES = 10_000, 4096
_encode_facts = lru_cache(maxsize=4096)(msgspec.msgpack.encode)
decode_facts = lru_cache(maxsize=4096)(msgspec.msgpack.Decoder(Facts).decode)

_encode_findings = msgspec.msgpack.Encoder().encode
_decode_findings = lru_cache(maxsize=4096)(msgspec.msgpack.Decoder(tuple[Finding, ...]).decode)

_default_parser = cache(Parser)


def short_features(features: bytes) -> bytes:
    """Without those that follow from the rule, and without trailing zeros. The last bit marks a core alert.

    The features that came after `SECOND_FEATURES` are seldom all zero, so they go first, and the rest of the last
    byte says how many they are. Rows of the first release end after the features of `RHYTHM`,
    and are read like those of the second.
    """
    earlier = features[_STATIC:_SECOND].rstrip(b"\0")
    return b"%b%b%c" % (features[_SECOND:-1], earlier, features[-1] | (WIDTH - _SECOND) << 1)


def findings_of(stored: bytes | None, reason: str, outcome: int) -> tuple[Finding, ...]:
    return _decode_findings(stored) if stored else findings_behind(reason, outcome == Outcome.LIST)


def _whole_features(rule: Rule, short: bytes) -> bytes:
    cut = short[-1] >> 1
    features = (meaning(rule)[1] + short[cut:-1]).ljust(_SECOND, b"\0") + short[:cut]
    return features.ljust(WIDTH, b"\0") + bytes([short[-1] & 1])


class Alerts:
    def __init__(self, database: Database, load_history: Loader) -> None:
        self._db, self._load_history = database, load_history
        self._staff_domains: Sequence[str] = ()
        self._id_of = lru_cache(maxsize=16384)(self._intern)
        self.record = lru_cache(maxsize=16384)(self._record)
        self.raw_run = lru_cache(maxsize=2)(self._read_chunk)
        self._parser: Callable[[], Parser] = _default_parser

    def read_with(self, parser: Callable[[], Parser], staff_domains: Sequence[str] = ()) -> None:
        """Gives `whole` the site's own field roles and networks. The parser is made when it is first needed."""
        self._parser, self._staff_domains = cache(parser), staff_domains

    def forget_cached_ids(self) -> None:
        """After a rollback or a clean-up, an id may no longer be in the file."""
        self._id_of.cache_clear()
        self.record.cache_clear()

    def _intern(self, key: str, record: Any) -> int:
        body = msgspec.json.encode(record).decode()
        known = self._db.value("SELECT id FROM records WHERE key = ? AND body = ?", key, body)
        return int(known or self._db.write("INSERT INTO records (key, body) VALUES (?, ?)", key, body).lastrowid or 0)

    def _record(self, number: int, kind: Any) -> Any:
        return msgspec.json.decode(self._db.value("SELECT body FROM records WHERE id = ?", number), type=kind)

    def latest_ms(self) -> int:
        return int(self._db.value("SELECT max(ms) FROM alerts") or -(2**62))

    def holds(self, identity: tuple[int, int]) -> bool:
        return self._db.value("SELECT 1 FROM alerts WHERE ms = ? AND identity = ?", *identity) is not None

    def add(self, decisions: Iterable[Decision], identities: Iterable[tuple[int, int]], received: float) -> None:
        id_of, second = self._id_of, int(received)
        rows = []
        for d, (ms, identity) in zip(decisions, identities, strict=True):
            a = d.alert
            rule, host, circumstances = (
                id_of("", a.rule),
                id_of(a.host.key, (a.node, a.host)),
                id_of("", d.circumstances),
            )
            # The driver binds `bytearray` and `int` as they are, but seeks an adapter for `bytes`, `bool` and enums.
            rows.append((
                d.seq, ms, identity, second, a.id, rule, host, a.source, a.destination, a.account,
                bytearray(_encode_facts(a.facts)), circumstances, bytearray(short_features(d.features)), d.days,
                int(d.forwarded), d.reason, round(d.score * 1e6), d.incident, d.pattern, d.dedup_key, int(d.outcome),
                bytearray(_encode_findings(d.findings)),
            ))  # fmt: skip
        self._db.write_many(f"INSERT INTO alerts VALUES ({', '.join('?' * 22)})", rows)

    def add_raw(self, first_seq: int, last_seq: int, received: float, packed: bytes) -> None:
        self._db.write("INSERT INTO raws VALUES (?, ?, ?, ?)", last_seq, first_seq, int(received), packed)

    def add_rejected(self, rejected: Sequence[tuple[str, bytes]], received: float) -> None:
        if rejected:
            rows = [(int(received), cause, line[:_REJECTED_BYTES]) for cause, line in rejected]
            self._db.write_many("INSERT INTO rejected (received, cause, line) VALUES (?, ?, ?)", rows)
            self._db.write("DELETE FROM rejected WHERE id <= (SELECT max(id) FROM rejected) - ?", _REJECTED_KEPT)

    def rejected(self, most: int) -> list[tuple[int, str, bytes]]:
        return self._db.run("SELECT received, cause, line FROM rejected ORDER BY id DESC LIMIT ?", most).fetchall()

    def _decision(self, row: Sequence[Any]) -> Decision:
        (
            seq,
            ms,
            wazuh_id,
            rule,
            host,
            source,
            destination,
            account,
            facts,
            circumstances,
            features,
            days,
            forwarded,
            reason,
            score,
            incident,
            pattern,
            dedup_key,
            outcome,
            findings,
        ) = row
        node, reporter = self.record(host, tuple[str, Host])
        alert = Alert(
            wazuh_id,
            ms / 1000,
            node,
            self.record(rule, Rule),
            reporter,
            source,
            destination,
            account,
            decode_facts(facts),
        )
        return Decision(
            seq=seq,
            alert=alert,
            circumstances=self.record(circumstances, Circumstances),
            features=_whole_features(alert.rule, features),
            days=days,
            forwarded=bool(forwarded),
            reason=reason,
            score=score / 1e6,
            incident=incident,
            pattern=pattern,
            dedup_key=dedup_key or coarse_key(alert),
            notified=outcome == Outcome.NOTIFY,
            listed=outcome == Outcome.LIST,
            findings=findings_of(findings, reason, outcome),
        )

    def select(self, where: str, *values: Any) -> list[Decision]:
        """Without raw fields: see `whole`."""
        return [
            self._decision(row)
            for row in self._db.run(f"SELECT {COLUMNS} FROM alerts WHERE {where}", *values).fetchall()
        ]

    def get(self, seq: int) -> Decision | None:
        return next(iter(self.select("seq = ?", seq)), None)

    def with_id(self, wazuh_id: str, most: int) -> list[Decision]:
        return self.select("id = ? ORDER BY seq DESC LIMIT ?", wazuh_id, most)

    def of_incident(self, incident: int, first_seq: int, last_seq: int, most: int) -> list[Decision]:
        return self.select(
            "incident = ? AND seq BETWEEN ? AND ? ORDER BY seq LIMIT ?", incident, first_seq, last_seq, most
        )

    def between(self, first_seq: int, last_seq: int) -> list[Decision]:
        return self.select("seq BETWEEN ? AND ? ORDER BY seq", first_seq, last_seq)

    def received(self, seq: int) -> int | None:
        second: int | None = self._db.value("SELECT received FROM alerts WHERE seq = ?", seq)
        return second

    def from_seq(self, seq: int) -> Iterator[Decision]:
        return map(self._decision, self._db.run(f"SELECT {COLUMNS} FROM alerts WHERE seq >= ? ORDER BY seq", seq))

    def window_of(self, newest: Decision, most: int) -> list[Decision]:
        """The alerts that the network read with this one, and the alert itself, oldest first."""
        alert = newest.alert
        where, values = "host = ? AND seq <= ?", list[object]((newest.seq, most))
        if alert.host.kind is HostKind.TENANT:
            where += " AND lower(account) = lower(?)" if alert.account else " AND account = '' AND source = ?"
            values = [newest.seq, alert.account or alert.source, most]
        found = [
            decision
            for (host,) in self._db.run("SELECT id FROM records WHERE key = ?", alert.host.key).fetchall()
            for decision in self.select(f"{where} ORDER BY seq DESC LIMIT ?", host, *values)
        ]
        return sorted(found, key=lambda decision: decision.seq)[-most:]

    def whole(self, decision: Decision) -> Decision:
        """With the description and raw fields, if they are still held."""
        line = self.raw_line(decision.seq)
        return structs.replace(decision, alert=_with_fields(decision.alert, line, self._parser())) if line else decision

    def shown(self, decision: Decision, listed: Sequence[str] = ()) -> RedactedAlert:
        known = Known(History(self._load_history), self._staff_domains)
        return disclose(self.whole(decision).alert, listed, known=known)

    def raw_line(self, seq: int) -> bytes | None:
        chunk = self._db.run(
            "SELECT first_seq, last_seq FROM raws WHERE last_seq >= ? ORDER BY last_seq LIMIT 1", seq
        ).fetchone()
        lines = self.raw_run(chunk[1]) if chunk and chunk[0] <= seq else None
        return (lines and lines[seq - chunk[0]]) or None

    def _read_chunk(self, last_seq: int) -> list[bytes]:
        packed = self._db.value("SELECT body FROM raws WHERE last_seq = ?", last_seq)
        return unpack(packed) if packed else []

    def first_seq_since(self, received: float) -> int:
        """By bisection: arrival time rises with `seq`, and an index on it would cost every alert."""
        high = LAST_SEQ.read(self._db) + 1
        low = self._db.value("SELECT min(seq) FROM alerts") or high
        while low < high:
            middle = (low + high) // 2
            found = self._db.value("SELECT received FROM alerts WHERE seq >= ? ORDER BY seq LIMIT 1", middle)
            low, high = (middle + 1, high) if found is not None and found < int(received) else (low, middle)
        return int(low)


def _with_fields(alert: Alert, line: bytes, parser: Parser) -> Alert:
    fields = decode_fields(line)
    description = fields["rule"].get("description")
    description = description[:1024] if type(description) is str else ""
    try:
        event = parser.parse(line).event
    except NotAnAlert:  # It was cut so hard that only its description is left.
        event = Event()
    return structs.replace(alert, description=description, fields=fields, event=event)
