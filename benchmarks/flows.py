"""O-BA and O-RF on KDD99 and the CICIDS2017 samples, beside a plain forest, a tree and an SVM."""

import csv
import gzip
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import pyplot
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.tables import PICTURES, arguments, print_table
from model.bat import BatSelector
from model.forest import WeightedForest

_KDD_CLASSES = {
    "Normal": "normal",
    "DoS": "back land neptune pod smurf teardrop apache2 mailbomb processtable udpstorm",
    "Probe": "ipsweep nmap portsweep satan mscan saint",
    "R2L": (
        "ftp_write guess_passwd imap multihop phf spy warezclient warezmaster named "
        "sendmail snmpgetattack snmpguess worm xlock xsnoop"
    ),
    "U2R": "buffer_overflow loadmodule perl rootkit httptunnel ps sqlattack xterm",
}
_TREES, _SVM_ROWS = 50, 20_000


class Flows(NamedTuple):
    name: str
    normal: str
    train: np.ndarray
    test: np.ndarray
    train_labels: np.ndarray
    test_labels: np.ndarray


def kdd_rows(path: Path, distinct: bool) -> np.ndarray:
    with gzip.open(path, "rt") as lines:
        return np.array(
            [line.rstrip(".\n").split(",") for line in (dict.fromkeys(lines) if distinct else lines)], object
        )


def kdd_classes(names: np.ndarray) -> np.ndarray:
    classes = {attack: name for name, attacks in _KDD_CLASSES.items() for attack in attacks.split()}
    return np.array([classes[name] for name in names])


def kdd(data: Path) -> Flows:
    """Seven in ten training rows are repeats, which every method is spared. The test file is whole."""
    train, test = kdd_rows(data / "kdd99/kddcup.data_10_percent.gz", True), kdd_rows(data / "kdd99/corrected.gz", False)
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1).fit(train[:, 1:4])
    for rows in (train, test):
        rows[:, 1:4] = encoder.transform(rows[:, 1:4])
    features = (rows[:, :-1].astype(np.float32) for rows in (train, test))
    return Flows("KDD99", "Normal", *features, kdd_classes(train[:, -1]), kdd_classes(test[:, -1]))


def cicids(data: Path, name: str, normal: str) -> Flows:
    with gzip.open(data / f"cicids2017/{name}.csv.gz", "rt") as file:
        rows = np.array(list(dict.fromkeys(map(tuple, csv.reader(file))))[1:])
    features = np.nan_to_num(
        np.where(rows[:, :-1] == "", "nan", rows[:, :-1]).astype(np.float32), posinf=1e12, neginf=-1e12
    )
    labels = np.array([{"0": "Benign", "1": "Attack"}.get(label, label) for label in rows[:, -1]])
    return Flows(
        f"CICIDS2017 {name}",
        normal,
        *train_test_split(features, labels, test_size=0.3, stratify=labels, random_state=0),
    )


def _methods(flows: Flows, seed: int) -> Iterator[tuple[str, Any]]:
    def bats() -> BatSelector:
        return BatSelector(max_features=flows.train.shape[1] // 2, random_state=seed)

    yield "O-BA + O-RF", make_pipeline(bats(), WeightedForest(_TREES, random_state=seed))
    yield "O-RF alone", WeightedForest(_TREES, random_state=seed)
    yield "O-BA + plain forest", make_pipeline(bats(), RandomForestClassifier(_TREES, random_state=seed))
    yield "Plain forest", RandomForestClassifier(_TREES, random_state=seed)
    yield "Decision tree", DecisionTreeClassifier(random_state=seed)
    yield "SVM", make_pipeline(FunctionTransformer(np.arcsinh), StandardScaler(), SVC())


def compare(flows: Flows, seeds: int, axes: Any) -> None:
    classes = sorted(set(flows.train_labels), key=lambda name: -(flows.train_labels == name).sum())
    results: dict[str, list[list[float]]] = {}
    for seed in range(seeds):
        for name, method in _methods(flows, seed):
            rows = np.random.default_rng(seed).permutation(len(flows.train))[: _SVM_ROWS if name == "SVM" else None]
            began = time.perf_counter()
            method.fit(flows.train[rows], flows.train_labels[rows])
            seconds = time.perf_counter() - began
            distinct, places = np.unique(flows.test, axis=0, return_inverse=True)
            predicted = method.predict(distinct)[places.ravel()]
            precision, recall, *_ = precision_recall_fscore_support(
                flows.test_labels, predicted, labels=classes, zero_division=0
            )
            used = method[0].get_support().sum() if name.startswith("O-BA") else flows.train.shape[1]
            results.setdefault(name, []).append(
                [used, seconds, recall.mean(), 1 - recall[classes.index(flows.normal)], *precision, *recall]
            )
            if name == "O-BA + O-RF":
                axes.plot(method[0].convergence_, label=f"seed {seed}")
    axes.set(title=flows.name, xlabel="Round", ylabel="Best fitness")
    axes.legend()

    def row(name: str, runs: list[list[float]]) -> list[str]:
        used, seconds, macro, false_positives, *rest = np.mean(runs, 0)
        pairs = (
            f"{100 * p:.1f} / {100 * r:.1f}" for p, r in zip(rest[: len(classes)], rest[len(classes) :], strict=True)
        )
        spread = np.std([run[2] for run in runs])
        return [
            name,
            f"{used:.0f}",
            *pairs,
            f"{100 * macro:.1f} ± {100 * spread:.1f}",
            f"{100 * false_positives:.2f}",
            f"{seconds:.1f}",
        ]

    header = [flows.name, "Features", *classes, "Macro recall", "False positives", "Fit (s)"]
    print_table(header, (row(*result) for result in results.items()))


def main() -> None:
    parser = arguments(__doc__, data=True)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    figure, axes = pyplot.subplots(1, 3, figsize=(11, 3), layout="constrained")
    sets = (
        kdd(options.data),
        cicids(options.data, "one-percent", "Benign"),
        cicids(options.data, "sample", "Normal Traffic"),
    )
    for flows, each in zip(sets, axes, strict=True):
        compare(flows, options.seeds, each)
    figure.savefig(PICTURES / "convergence.png", dpi=90)


if __name__ == "__main__":
    main()
