"""Trains the shipped model: python -m benchmarks.folds DATA OUT. Also holds the folds that the benchmarks share.

A fold leaves out one AIT network, and a third of the Windows recordings, commands and templates. What is made on the
way is cached, and not refreshed by itself: delete the cache's `windows-*` and `models` after a change to the features
or to training, and the whole cache after a change to the corpus.
"""

import gzip
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.corpus.__main__ import SITES, build
from benchmarks.corpus.site import FOLDS
from benchmarks.corpus.texts import samples
from benchmarks.tables import arguments
from foundation.interpreter import tune_interpreter
from model.bundle import Bundle, load_bundle, pack_text_model
from model.settings import PRESETS, Settings
from model.text import TextModel
from model.training.examples import Examples, examples_from
from model.training.scenarios import LONGEST_STEP
from model.training.text import fit_text_models
from rules.sigma.detections import Detections
from rules.sigma.library import load
from triage.learning.datasets import read_trace

NETWORKS = ("fox", "harrison", "russellmitchell", "wheeler", "wilson")
# It looks like background from the first second, and the same signature is a false alarm in another network.
UNLEARNABLE = ("dnsteal",)
OURS = "BiLSTM-Informer"
COMPACT = PRESETS["compact"]
_WHOLE_ALERTS = "russellmitchell"
_VALIDATING_KINDS = ("windows", "linux", "services", "change")


def third_of(left_out: str) -> int:
    """The third of the recordings that is left out together with this AIT network."""
    return NETWORKS.index(left_out) % FOLDS


def fold_arguments(description: str | None) -> ArgumentParser:
    parser = arguments(description, data=True)
    parser.add_argument("--cache", type=Path, default=Path(".cache/folds"))
    parser.add_argument("--jobs", type=int, default=2, help="how many processes to use")
    return parser


@dataclass(frozen=True)
class Folds:
    data: Path
    cache: Path

    @property
    def sigma_rules(self) -> Path:
        return self.data / "sigma/sigma-rules.zip"

    def text_model(self, without: int | None) -> TextModel:
        if not (folder := self.cache / "text").exists():
            models = fit_text_models(samples(self.data))
            folder.mkdir(parents=True)
            for third, model in (*models.without.items(), (None, models.whole)):
                (folder / f"without-{third}.npz").write_bytes(pack_text_model(model))
        return TextModel(**np.load(folder / f"without-{without}.npz"))

    def thinned(self, network: str) -> Path:
        """An AIT network with each attack step cut short. Scans are three quarters of all its alerts."""
        source, folder = self.data / "ait" / network, self.cache / "ait" / network
        if not folder.exists():
            header, *rows = gzip.decompress((source / "labels.csv.gz").read_bytes()).splitlines(keepends=True)
            alerts, labels, counts = [], [header], Counter[bytes]()
            with gzip.open(source / "alerts.json.gz") as lines:
                for line, row in zip(lines, rows, strict=True):
                    counts[step := row.rstrip().rpartition(b",")[2]] += 1
                    if not step or counts[step] <= LONGEST_STEP:
                        alerts.append(line)
                        labels.append(row)
            folder.mkdir(parents=True)
            for name, kept in (("alerts.json.gz", alerts), ("labels.csv.gz", labels)):
                (folder / name).write_bytes(gzip.compress(b"".join(kept), 1))
        return folder

    def examples(self, name: str, folder: Path, third: int | None, window: int = COMPACT.window) -> Examples:
        """Texts are scored by the model that has not seen this third."""
        path = self.cache / f"windows-{window}" / f"{name}.npz"
        if not path.exists():
            tune_interpreter()
            path.parent.mkdir(parents=True, exist_ok=True)
            trace = read_trace(folder, community_detections(self), self.text_model(third), UNLEARNABLE)
            np.savez(path, **vars(examples_from(trace, window, name)))
        return Examples(**np.load(path))

    def _training_examples(self, window: int, name: str) -> Examples:
        if name in NETWORKS:
            return self.examples(name, self.thinned(name), None, window)
        if name not in SITES:
            return self.examples(name, self.data / "ait-raw" / _WHOLE_ALERTS, None, window)
        if not (folder := self.cache / "corpus" / name).exists():
            build(self.data, folder)
        return self.examples(name, folder, SITES[name], window)

    def prepare(self, jobs: int, window: int = COMPACT.window) -> None:
        """Fill the cache of windows, before several processes come to need it."""
        self.text_model(None)
        community_detections(self)
        with ProcessPoolExecutor(jobs) as pool:
            list(pool.map(partial(self._prepare_one, window), _networks(None)))

    def _prepare_one(self, window: int, name: str) -> None:
        self._training_examples(window, name)

    def trained(self, left_out: str | None, network: str = OURS, settings: Settings = COMPACT) -> Bundle:
        """The last synthetic site of most kinds validates, and the AIT network after the one that is left out."""
        import torch

        from benchmarks import rivals
        from model.training.fitting import split, train

        torch.set_num_threads(1)
        names = _networks(left_out)
        after = NETWORKS[(NETWORKS.index(left_out) + 1) % len(NETWORKS)] if left_out else "wheeler"
        validators = [after, *(max(name for name in names if name.startswith(kind)) for kind in _VALIDATING_KINDS)]
        parts = split({name: self._training_examples(settings.window, name) for name in names}, validators)
        facts = {"networks": names, "validated_on": validators, "without": UNLEARNABLE}
        text_model = self.text_model(third_of(left_out) if left_out else None)
        return train(*parts, settings, facts, text_model, partial(rivals.build, network))

    def model(self, left_out: str | None, network: str = OURS) -> Bundle:
        """With nothing left out, ours is the shipped model."""
        if left_out is None and network == OURS:
            return load_bundle()
        folder = self.cache / "models" / f"{network}-{left_out or 'whole'}"
        if not folder.exists():
            self.trained(left_out, network).save(folder)
        return load_bundle(folder)


@cache
def community_detections(folds: Folds) -> Detections:
    """Our own rules and SigmaHQ's."""
    return load([folds.sigma_rules], folds.cache / "sigma").detections


def _networks(left_out: str | None) -> list[str]:
    """What a fold trains and validates on. Of the synthetic sites, only those of Windows draw on the recordings."""
    third = third_of(left_out) if left_out else None
    return [
        *(name for name in NETWORKS if name != left_out),
        *(["whole alerts"] if left_out != _WHOLE_ALERTS else []),
        *(name for name, fold in SITES.items() if fold != third or not name.startswith("windows")),
    ]


if __name__ == "__main__":
    parser = fold_arguments(__doc__)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    folds = Folds(options.data, options.cache)
    folds.prepare(options.jobs)
    folds.trained(None).save(options.out)
