"""Verdicts to and from the folders that `train` reads."""

import csv
import re
import secrets
from collections.abc import Iterator
from datetime import datetime, timezone
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import structs

from foundation.errors import InputError
from model.scorer import Scorer
from model.training.scenarios import THREAT, UNKNOWN
from rules.coarse_keys import coarse_key
from triage.config import Config
from triage.engine.pipeline import Pipeline, batches
from triage.engine.site import Site
from triage.incidents.grouping import QUIET_S
from triage.incidents.labels import MOST_SAMPLES, labelled_incidents, sample_of, spread
from triage.learning.datasets import Labels, alerts_file
from triage.learning.stored_events import with_stored_event
from triage.privacy.export import Pseudonyms
from triage.records import Action, Decision, Sample
from triage.store import Store, scratch_store
from triage.store.marks import Mark, baseline_key
from wazuh_integration.alert import Alert
from wazuh_integration.parser import PARSED
from wazuh_integration.sources.files import read_lines

# Imported alerts and incidents are numbered downwards from here: see `is_imported`.
_LAST_IMPORTED = Mark("last_imported", 0)


def _exported(alert: Alert, number: int) -> Alert:
    """An id must not start a formula in a spreadsheet."""
    return alert if re.fullmatch(r"\w[\w.:-]*", alert.id) else structs.replace(alert, id=f"alert-{number}")


def export_labels(store: Store, folder: Path, since: float) -> tuple[int, int]:
    """Stored alerts go along as context. Returns the number of incidents, and of alerts in all."""
    taught = labelled_incidents(store, with_context=True)
    labels: dict[tuple[int, int], tuple[str, str]] = {}
    kept: dict[tuple[int, int], Decision | Alert] = {}
    for number, labelled in enumerate(taught, 1):
        for sample in labelled.samples:
            for alert in sample.context:
                kept.setdefault(alert.identity, alert)
            kept[sample.decision.alert.identity] = sample.decision
            # The network cannot tell hosts apart, so what is expected on one is no lesson for it.
            label = {"threat": ("threat", f"incident_{number}"), "false_alarm": ("false_alarm", "")}.get(
                labelled.verdict, ("unknown", "")
            )
            labels[sample.decision.alert.identity] = label
    first = store.alerts.first_seq_since(since)
    pseudonyms, key = Pseudonyms(), secrets.token_bytes(32)
    for decision in store.alerts.from_seq(first):
        kept.pop(decision.alert.identity, None)
        if not pseudonyms.knows(decision.alert.rule):
            pseudonyms.learn(store.alerts.whole(decision).alert)

    def everything() -> Iterator[tuple[Alert, Alert]]:
        """Each alert as it is stored, and as it is written. Of a sample's older context no features are kept."""
        older = sorted(kept.values(), key=lambda each: each.time if isinstance(each, Alert) else each.alert.time)
        for each in chain(older, store.alerts.from_seq(first)):
            if isinstance(each, Alert):
                yield each, pseudonyms.applied_to(each)
            else:
                yield each.alert, with_stored_event(structs.replace(each, alert=pseudonyms.applied_to(each.alert)), key)

    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: is not empty. Name a new folder.")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    count = 0
    with (folder / "alerts.json").open("wb") as lines, (folder / "labels.csv").open("w", newline="") as table:
        rows = csv.writer(table)
        rows.writerow(("id", "label", "step"))
        for count, (stored, masked) in enumerate(everything(), 1):
            alert = _exported(masked, count)
            stamp = datetime.fromtimestamp(stored.time, timezone.utc)
            fields = {
                "id": alert.id,
                "timestamp": stamp.isoformat(timespec="milliseconds"),
                "rule": {"id": alert.rule.id},
                PARSED: alert,
            }
            lines.write(msgspec.json.encode(fields) + b"\n")
            rows.writerow((alert.id, *labels.get(stored.identity, ("unknown", ""))))
    return len(taught), count


def _labelled_runs(folder: Path, config: Config, key: bytes, scorer: Scorer) -> Iterator[tuple[str, list[Sample]]]:
    """A run of alerts with one label on one host stands for an incident."""
    labels = Labels(folder)
    runs: list[tuple[int, list[int]]] = []
    latest: dict[tuple[str, int, str], tuple[float, list[int]]] = {}
    exported: set[int] = set()
    with scratch_store(key) as scratch:
        pipeline = Pipeline(config, scratch, Site(config), scorer, keeps_raw=False)
        for decision in (
            decision
            for lines in batches(read_lines([alerts_file(folder)]))
            for decision in pipeline.process(lines).decisions
        ):
            label, step = labels.take(decision.alert.id)
            if label != UNKNOWN:
                time, run = latest.get(group := (decision.alert.subject, label, step), (0, []))
                if not run or decision.alert.time - time > QUIET_S:
                    runs.append((label, run := []))
                run.append(decision.seq)
                if "rule" not in decision.alert.fields:
                    exported.add(decision.seq)
                latest[group] = decision.alert.time, run
        labels.check_all_taken()
        for label, run in runs:
            chosen: list[Decision] = list(filter(None, map(scratch.alerts.get, spread(run, MOST_SAMPLES))))
            # The details of an exported alert are tokens, which no live alert will have.
            chosen = [structs.replace(d, dedup_key=coarse_key(d.alert)) if d.seq in exported else d for d in chosen]
            yield "threat" if label == THREAT else "false_alarm", [sample_of(scratch, decision) for decision in chosen]


def import_labels(config: Config, store: Store, scorer: Scorer, folder: Path, who: str, now: float) -> tuple[int, int]:
    """Returns how many incidents were added, and how many were known."""
    runs = list(_labelled_runs(folder, config, baseline_key(store), scorer))
    known = {sample.decision.alert.identity for labelled in labelled_incidents(store) for sample in labelled.samples}
    fresh = [
        (verdict, samples) for verdict, samples in runs if known.isdisjoint(s.decision.alert.identity for s in samples)
    ]
    with store.transaction():
        last = _LAST_IMPORTED.read(store)
        for verdict, samples in fresh:
            last -= len(samples)
            numbered = [
                structs.replace(s, decision=structs.replace(s.decision, seq=last + n)) for n, s in enumerate(samples)
            ]
            time = samples[-1].decision.alert.time
            action = Action(
                incident=last,
                alert=None,
                kind=verdict,
                user=who,
                name=who,
                time=now,
                alert_time=time,
                round=0,
                last_seq=0,
                count=len(samples),
                text="import",
                click=f"import {last}",
            )
            store.actions.add(action)
            store.actions.keep(numbered, last)
        _LAST_IMPORTED.write(store, last)
        store.audit.record(who, "labels imported", now, folder=str(folder), incidents=len(fresh))
    return len(fresh), len(runs) - len(fresh)
