"""Labelled alerts: a folder with `alerts.json[.gz]` and `labels.csv[.gz]`."""

import logging
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from foundation.errors import InputError
from foundation.tables import read_table
from model.knowledge import knowledge
from model.profile import Profile, Profiler, stream_of
from model.text import TextModel, text_of
from model.training.scenarios import FALSE_ALARM, THREAT, UNKNOWN, Event, Trace
from rules.sigma.detections import Detections
from wazuh_integration.alert import Alert
from wazuh_integration.parser import NotAnAlert, parse
from wazuh_integration.sources.files import read_lines

log = logging.getLogger(__name__)

LABELS = {"threat": THREAT, "false_alarm": FALSE_ALARM, "unknown": UNKNOWN, "": UNKNOWN}
_LABEL_FILES = ("labels.csv", "labels.csv.gz")
Label = tuple[int, str]


def _find(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).exists():
            return folder / name
    raise InputError(
        f"{folder}: holds no {names[0]}. Labelled alerts are a folder with alerts.json and labels.csv, gzipped or not."
    )


def alerts_file(folder: Path) -> Path:
    return _find(folder, "alerts.json", "alerts.json.gz", "alerts")


def is_labelled(folder: Path) -> bool:
    return any((folder / name).exists() for name in _LABEL_FILES)


def labelled_folders(paths: Iterable[Path]) -> dict[str, Path]:
    """By name. A folder of such folders stands for them all."""
    inside = {path: sorted(filter(is_labelled, path.glob("*"))) for path in paths}
    folders = [
        folder for path, found in inside.items() for folder in ([path] if is_labelled(path) or not found else found)
    ]
    names = [folder.absolute().name for folder in folders]
    return dict(zip(names if len(set(names)) == len(names) else map(str, folders), folders, strict=True))


def label_of(row: dict[str, str], where: str) -> Label:
    word = re.sub(r"[\s-]+", "_", row["label"].lower())
    if word not in LABELS:
        raise InputError(f"{where}: `label` is {row['label']!r}. Write threat, false_alarm or unknown.")
    return LABELS[word], (row.get("step") or "attack") if word == "threat" else ""


class Labels:
    """By id. Ids can repeat, and then the rows go to the alerts in order."""

    def __init__(self, folder: Path) -> None:
        self._path = _find(folder, *_LABEL_FILES)
        self._first: dict[str, Label] = {}
        self._later: dict[str, deque[Label]] = {}
        # For an id with several rows, the label that its latest alert took.
        self._taken: dict[str, Label] = {}
        shared: dict[tuple[str, str], Label] = {}
        for line, row in read_table(self._path, ("id", "label")):
            cells = row["label"], row.get("step", "")
            label = shared.get(cells) or shared.setdefault(cells, label_of(row, f"{self._path}, line {line}"))
            if row["id"] in self._first:
                self._later.setdefault(row["id"], deque()).append(label)
            else:
                self._first[row["id"]] = label

    def take(self, alert_id: str) -> Label:
        """An alert without a label is `unknown`: context only."""
        label = self._first.pop(alert_id, (UNKNOWN, ""))
        if later := self._later.get(alert_id):
            self._first[alert_id], self._taken[alert_id] = later.popleft(), label
        return label

    def check_all_taken(self) -> None:
        """A row that is left over may only repeat the one before it, as that of a duplicated alert does."""
        for alert_id in self._first.keys() & self._taken.keys():
            if {self._first[alert_id], *self._later[alert_id]} != {self._taken[alert_id]}:
                raise InputError(f"{self._path}: the rows with `id` {alert_id!r} disagree. Keep one for each alert.")
        if stray := [alert_id for alert_id in self._first if alert_id not in self._taken]:
            raise InputError(
                f"{self._path}: {len(stray)} labels match no alert, such as `id` {stray[0]!r}. "
                "A spreadsheet rounds ids that it takes for numbers: format the column as text."
            )


def read_alerts(path: Path) -> Iterator[Alert]:
    rejected: Counter[str] = Counter()
    for line in read_lines([path]):
        try:
            yield parse(line)
        except NotAnAlert as cause:
            rejected[str(cause)] += 1
    if rejected:
        log.warning("%s: skipped %d lines. The first: %s", path, rejected.total(), next(iter(rejected)))


def read_trace(folder: Path, detections: Detections, text_model: TextModel, without: Collection[str] = ()) -> Trace:
    """Alerts of the steps in `without` stay as context, unlabelled."""
    labels, trace, profiler = Labels(folder), [], Profiler(b"training")
    # Millions of alerts without details share a few profiles.
    profiles: dict[tuple[str, str, bytes], Profile] = {}
    for alert in read_alerts(alerts_file(folder)):
        label, step = labels.take(alert.id)
        matches = detections.matches(alert)
        profile = profiler.profile(alert, matches)
        if not profile.details.fields[1:]:
            profile = profiles.setdefault((profile.kind, profile.details.dedup_key, profile.content_features), profile)
        known = knowledge(alert.event, matches, text_model.score(text_of(alert)))
        label = UNKNOWN if step in without else label
        trace.append(Event(alert.time, profile, stream_of(alert), alert.subject, label, step, known))
    labels.check_all_taken()
    return trace
