"""Fits the site model to verdicts: O-BA picks the features, O-RF learns, and the result is written as ONNX."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import structs
from numpy.typing import NDArray
from onnx import TensorProto, helper

from model.bat import BatSelector
from model.bundle import SITE_FOREST, SITE_MEMORY, Bundle, assemble
from model.features import FEATURES, RECENT, SECOND_FEATURES
from model.forest import WeightedForest
from model.meaning import MEANING
from model.noise_list import HOUR, MINUTES
from model.rhythm import RHYTHM
from model.scorer import Scorer
from model.site_model import SITE_FEATURES, SITE_FORMAT, Case, Memory, Record, hour_of_day, site_row
from model.training.examples import rehearsed

# Every incident gives the forest this many rows, however many alerts it holds.
ROWS_PER_INCIDENT = 4
_MOST_HOURS = 24
_IR_VERSION = 8
# The forest is asked only about dedup keys that have verdicts, and a dedup key already fixes an alert's details. How
# new those are changes from day to day, and says nothing about a verdict. So it sees the rule, the rates and what came
# before.
_LEFT_OUT = set(FEATURES) - {*MEANING, *RHYTHM, *RECENT}
_CANDIDATES = np.array([column for column, name in enumerate(SITE_FEATURES) if name not in _LEFT_OUT])


class Judged(NamedTuple):
    """One incident: its verdict, and some of its alerts with the windows that the network saw."""

    verdict: str
    analyst: str
    cases: list[Case]
    windows: list[bytes]


def remember(incidents: Sequence[Judged]) -> Memory:
    memory = Memory({}, {})
    hosts: dict[str, set[str]] = defaultdict(set)
    analysts: dict[str, set[str]] = defaultdict(set)
    for incident in incidents:
        counted = set()
        for case in incident.cases:
            records = [
                memory.on_host.setdefault(f"{case.dedup_key} {case.host}", Record()),
                memory.anywhere.setdefault(case.dedup_key, Record()),
            ]
            # What is expected on one host says nothing about any other.
            for record in records[: 1 if incident.verdict == "expected" else 2]:
                first = id(record) not in counted
                counted.add(id(record))
                if incident.verdict == "threat":
                    record.confirmed += first
                    continue
                record.cleared += first
                record.highest = (
                    max(record.highest[0], case.features[MINUTES]),
                    max(record.highest[1], case.features[HOUR]),
                )
                if first:
                    record.hours = [*record.hours[1 - _MOST_HOURS :], hour_of_day(case.time)]
            if incident.verdict == "false_alarm":
                hosts[case.dedup_key].add(case.host)
                analysts[case.dedup_key].add(incident.analyst)
    for dedup_key, record in memory.anywhere.items():
        record.hosts, record.analysts, record.hours = len(hosts[dedup_key]), len(analysts[dedup_key]), []
    return memory


def _others(record: Record, case: Case, cleared: bool) -> Record:
    """The record without this incident's own clearing, as it would stand when the next alert like it comes."""
    if not cleared:
        return record
    own = min(record.hours, key=lambda hour: abs(hour - hour_of_day(case.time)), default=None)
    hours = list(record.hours)
    if own is not None:
        hours.remove(own)
    return structs.replace(record, cleared=record.cleared - 1, hours=hours)


def rows_of(alerts: int, turn: int) -> list[int]:
    """Which of an incident's alerts stand for it: the first, the last, and others that change from turn to turn."""
    return [0, alerts - 1, *((turn + n * alerts // 2) % alerts for n in range(ROWS_PER_INCIDENT - 2))]


def _site_rows(incidents: Sequence[Judged], memory: Memory, scorer: Scorer) -> list[list[float]]:
    picks = [(each, n) for turn, each in enumerate(incidents) for n in rows_of(len(each.cases), turn)]
    rows = []
    for (incident, n), score in zip(picks, scorer.scores([each.windows[n] for each, n in picks]), strict=True):
        case = incident.cases[n]
        here, anywhere = memory.records(case)
        here, anywhere = (
            _others(here, case, incident.verdict != "threat"),
            _others(anywhere, case, incident.verdict == "false_alarm"),
        )
        rows.append(site_row(case, score, here, anywhere))
    return rows


def _rehearsed_rows(
    scorer: Scorer, site_rows: NDArray[np.float32], rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Alerts from the network's training, as if they had come on this site's cleared hosts at any hour.

    A site has few threats of its own, or none. Without these the forest would learn that whatever was cleared once is
    harmless; with them it must find what sets the site's own noise apart from an attack in the same place.
    """
    rehearsal = rehearsed(scorer.bundle)
    steps = np.pad(rehearsal.windows, ((0, 0), (0, 0), (0, 1)))
    rows = site_rows[rng.integers(len(site_rows), size=len(steps))]
    rows[:, : len(SECOND_FEATURES)] = steps[:, -1, : len(SECOND_FEATURES)]
    rows[:, SITE_FEATURES.index("score")] = scorer.scores([window.tobytes() for window in steps])
    rows[:, SITE_FEATURES.index("confirmed")] = 0
    rows[:, SITE_FEATURES.index("hours from cleared")] = rng.uniform(0, 12, len(rows))
    return rows, rehearsal.threat


def fit_site_model(bundle: Bundle, incidents: Sequence[Judged], seed: int = 0) -> Bundle:
    scorer, memory = Scorer(bundle, "cpu"), remember(incidents)
    own = np.array(_site_rows(incidents, memory, scorer), np.float32)
    others, others_threat = _rehearsed_rows(scorer, own, np.random.default_rng(seed))
    rows = np.concatenate([own, others])
    threat = np.repeat([each.verdict == "threat" for each in incidents], ROWS_PER_INCIDENT)
    # Four classes, so that the site's few verdicts weigh as much as all that is rehearsed. The odd ones are threats.
    classes = np.concatenate([threat + 2, others_threat]).astype(int)
    groups = np.concatenate([np.arange(len(own)) // ROWS_PER_INCIDENT, len(own) + np.arange(len(others))])
    selector = BatSelector(n_bats=12, n_iterations=10, feature_cost=0.0002, max_rows_per_class=800, random_state=seed)
    columns = _CANDIDATES[selector.fit(rows[:, _CANDIDATES], classes, groups).get_support(indices=True)]
    forest = WeightedForest(40, max_depth=10, min_error=0.25, max_samples=8000, random_state=seed).fit(
        rows[:, columns], classes
    )
    files = {
        SITE_FOREST: forest_to_onnx(forest, columns, len(SITE_FEATURES), forest.classes_ % 2 == 1),
        SITE_MEMORY: msgspec.json.encode(memory),
    }
    facts = {
        "site_format": SITE_FORMAT,
        "verdicts": len(incidents),
        "site_features": [SITE_FEATURES[column] for column in columns],
    }
    return assemble(structs.replace(bundle.manifest, data=bundle.manifest.data | facts), bundle.files | files)


def forest_to_onnx(forest: WeightedForest, columns: NDArray[np.intp], width: int, positive: NDArray[np.bool_]) -> bytes:
    """Takes all `width` features, and returns the share of the vote that goes to the `positive` classes."""
    parts: dict[str, list[Any]] = defaultdict(list)
    for number, (estimator, say) in enumerate(zip(forest.estimators_, forest.estimator_weights_, strict=True)):
        tree = estimator.tree_
        leaf, nodes = tree.children_left < 0, np.arange(tree.node_count)
        votes = positive[estimator.classes_[tree.value[leaf, 0].argmax(1)]]
        # A split lies between two 32-bit values. Rounded up, it could land on the higher one.
        splits = tree.threshold.astype(np.float32)
        splits = np.where(splits > tree.threshold, np.nextafter(splits, np.float32(-np.inf)), splits)
        for name, values in {
            "nodes_treeids": np.full(len(nodes), number),
            "nodes_nodeids": nodes,
            "nodes_featureids": columns[np.where(leaf, 0, tree.feature)],
            "nodes_values": splits,
            "nodes_modes": np.where(leaf, "LEAF", "BRANCH_LEQ"),
            "nodes_truenodeids": tree.children_left.clip(0),
            "nodes_falsenodeids": tree.children_right.clip(0),
            "target_treeids": np.full(len(votes), number),
            "target_nodeids": nodes[leaf],
            "target_ids": np.zeros(len(votes), int),
            "target_weights": votes * say,
        }.items():
            parts[name] += values.tolist()
    attributes: dict[str, Any] = {"n_targets": 1, **parts}
    node = helper.make_node("TreeEnsembleRegressor", ["rows"], ["votes"], domain="ai.onnx.ml", **attributes)
    rows, votes = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, size])
        for name, size in (("rows", width), ("votes", 1))
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    model = helper.make_model(
        helper.make_graph([node], "site forest", [rows], [votes]), opset_imports=opsets, ir_version=_IR_VERSION
    )
    return bytes(model.SerializeToString())
