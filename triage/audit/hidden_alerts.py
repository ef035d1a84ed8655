"""The hidden alerts as a signed file for an auditor: a header, an alert a line, and a seal."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import msgspec
from cryptography import x509
from msgspec import Struct

from foundation.errors import InputError
from triage.audit.export import Verified
from triage.audit.signing import Signature, Signer, describe
from triage.phrases import utc_stamp
from triage.privacy.disclosure import disclose
from triage.records import Decision, Outcome
from triage.store import Store
from triage.store.statistics import Period
from triage.store.unmasked_search import Query, UnmaskedSearch, host_records, rule_records

FORMAT = 1
_START, _BOM = b'{"wazuh_triage_hidden"', b"\xef\xbb\xbf"


class Selection(Struct, frozen=True, forbid_unknown_fields=True):
    """Alerts count by their timestamps, as they do in the audit log's daily totals. An empty filter lets all pass."""

    start: float
    end: float
    host: str = ""
    rule: str = ""
    reason: str = ""

    @classmethod
    def of(cls, period: Period, host: str, rule: str, reason: str) -> "Selection":
        return cls(round(period.start), round(period.end), host, rule, reason)


class _Header(Struct, frozen=True, forbid_unknown_fields=True):
    wazuh_triage_hidden: int
    exported: str
    selection: Selection


class _Seal(Struct, frozen=True, forbid_unknown_fields=True):
    """Signs the SHA-256 of all the lines before it."""

    alerts: int
    signature: Signature


def _sealed(digest: str, alerts: int) -> bytes:
    return msgspec.json.encode(["wazuh-triage hidden alerts", digest, alerts])


def _line(decision: Decision) -> bytes:
    shown = disclose(decision.alert)
    return msgspec.json.encode(
        {
            "number": decision.seq,
            "time": utc_stamp(shown.time),
            "id": shown.id,
            "host": shown.host,
            "account": shown.account,
            "rule_id": shown.rule_id,
            "level": shown.level,
            "score": decision.score,
            "reason": decision.reason,
            "excused": [
                {"finding": finding.name, "by": finding.excuse.grantor, "who": finding.excuse.who}
                for finding in decision.findings
                if finding.excuse
            ],
        }
    )


def export_hidden(store: Store, signer: Signer, selection: Selection, who: str, now: float) -> Iterator[bytes]:
    """The file's lines, made one by one. The export is in the audit log before the first of them."""
    if not store.is_older:
        store.audit.record(who, "hidden alerts exported", now, **msgspec.to_builtins(selection))
    return _lines(store, signer, selection, now)


def _lines(store: Store, signer: Signer, selection: Selection, now: float) -> Iterator[bytes]:
    query = Query(
        outcomes=(Outcome.SUPPRESS,),
        start=selection.start,
        end=selection.end,
        hosts=host_records(store, name=selection.host) if selection.host else None,
        rules=rule_records(store, selection.rule) if selection.rule else None,
    )
    header = msgspec.json.encode(_Header(FORMAT, utc_stamp(now), selection))
    yield header + b"\n"
    digest, alerts = sha256(header), 0
    for decision in filter(None, map(store.alerts.get, UnmaskedSearch(store, query).oldest_first())):
        if selection.reason in ("", decision.reason, decision.reason.partition(":")[0]):
            digest.update(b"\n" + (line := _line(decision)))
            alerts += 1
            yield line + b"\n"
    yield msgspec.json.encode(_Seal(alerts, signer.sign(_sealed(digest.hexdigest(), alerts)))) + b"\n"


def is_hidden_export(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(64).removeprefix(_BOM).lstrip().startswith(_START)


def verify_hidden(path: Path, only: x509.Certificate | None = None) -> Verified:
    """Line endings and blank lines may have changed on the way to the auditor."""
    with path.open("rb") as file:
        lines = filter(None, (line.removeprefix(_BOM).strip() for line in file))
        first = last = next(lines)
        digest, alerts = sha256(), -1
        for line in lines:
            digest.update(b"\n" * (alerts >= 0) + last)
            last, alerts = line, alerts + 1
    try:
        if (version := msgspec.json.decode(first)["wazuh_triage_hidden"]) != FORMAT:
            raise InputError(f"{path}: has format {version}, but this release reads {FORMAT}. Upgrade wazuh-triage.")
        header, seal = msgspec.json.decode(first, type=_Header), msgspec.json.decode(last, type=_Seal)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise InputError(f"{path}: its first or last line was changed, or its end was cut off.") from None
    if seal.alerts != alerts:
        raise InputError(f"{path}: lists {alerts:,} alerts, but {seal.alerts:,} were signed.")
    if (signer := seal.signature.signer(_sealed(digest.hexdigest(), alerts))) is None:
        raise InputError(f"{path}: the signature does not fit. A line was changed.")
    if only and signer != only:
        raise InputError(f"{path}: is signed by {describe(signer)}, and not by the certificate given.")
    return Verified(alerts, header.exported, signer)
