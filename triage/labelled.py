"""Labelled alerts: a folder with `alerts.json[.gz]` and `labels.csv[.gz]`."""

import logging
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from pathlib import Path

from model.scenarios import FALSE_ALARM, THREAT, UNKNOWN, Event, Trace
from wazuh_integration.alert import Alert
from wazuh_integration.errors import InputError
from wazuh_integration.files import read_lines
from wazuh_integration.parser import NotAnAlert, parse
from wazuh_integration.tables import read_table

log = logging.getLogger(__name__)

LABELS = {"threat": THREAT, "false_alarm": FALSE_ALARM, "unknown": UNKNOWN, "": UNKNOWN}
Label = tuple[int, str]


def _find(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).exists():
            return folder / name
    raise InputError(f"{folder}: holds no {names[0]}. Labelled alerts are a folder with alerts.json and labels.csv, gzipped or not.")


def read_labels(path: Path) -> dict[str, Label | deque[Label]]:
    """By id. Ids can repeat, and then the rows go to the alerts in order."""
    labels: dict[str, Label | deque[Label]] = {}
    shared: dict[tuple[str, str], Label] = {}
    for line, row in read_table(path, ("id", "label")):
        cells = row["label"], row.get("step", "")
        if cells not in shared:
            word = re.sub(r"[\s-]+", "_", row["label"].lower())
            if word not in LABELS:
                raise InputError(f"{path}, line {line}: `label` is {row['label']!r}. Write threat, false_alarm or unknown.")
            shared[cells] = LABELS[word], (cells[1] or "attack") if word == "threat" else ""
        earlier = labels.get(row["id"])
        if earlier is None:
            labels[row["id"]] = shared[cells]
        elif isinstance(earlier, deque):
            earlier.append(shared[cells])
        else:
            labels[row["id"]] = deque([earlier, shared[cells]])
    return labels


def read_labelled(folder: Path) -> Iterator[tuple[Alert, int, str]]:
    """Each alert with its label and attack step. One without a label is `unknown`: context only."""
    path = _find(folder, "labels.csv", "labels.csv.gz")
    labels = read_labels(path)
    rejected: dict[str, int] = defaultdict(int)
    for line in read_lines([_find(folder, "alerts.json", "alerts.json.gz", "alerts")]):
        try:
            alert = parse(line)
        except NotAnAlert as cause:
            rejected[str(cause)] += 1
            continue
        found = labels.pop(alert.id, (UNKNOWN, ""))
        if isinstance(found, deque):
            if len(found) > 1:
                labels[alert.id] = found
            found = found.popleft()
        yield alert, *found
    if rejected:
        log.warning("%s: skipped %d lines, such as one that is %s", folder, sum(rejected.values()), next(iter(rejected)))
    if labels:
        raise InputError(
            f"{path}: {len(labels)} labels match no alert, such as `id` {next(iter(labels))!r}. "
            "A spreadsheet rounds ids that it takes for numbers: format the column as text."
        )


def read_trace(folder: Path, without: Collection[str] = ()) -> Trace:
    """Alerts of the steps in `without` stay as context, unlabelled."""
    return [
        Event(alert.time, alert.rule, alert.host.key, UNKNOWN if step in without else label, step)
        for alert, label, step in read_labelled(folder)
    ]
