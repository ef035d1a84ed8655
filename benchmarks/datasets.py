"""The labelled sets that accuracy is measured on, each with the fold whose model has not seen it."""

import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.recordings import write_held_out
from benchmarks.corpus.site import FOLDS
from benchmarks.folds import NETWORKS, Folds

OTHER_LABS = "other-labs"
ESTATES = (OTHER_LABS, "plain", "camouflaged")
FORMS = (*ESTATES, "ait", "ait-quiet", "ait-early", "windows")
_SEEDS, _SETTLE_DAYS = range(3), 7


class Dataset(NamedTuple):
    folder: Path
    # The AIT network that names its fold. None stands for the shipped model.
    left_out: str | None = None
    settle_days: int = 0

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"


def may_be_read(step: str) -> bool:
    """The failures of one half of other labs' attacks guide development. Of the other half, only totals are shown."""
    return sha256(step.encode()).digest()[0] % 2 == 0


def _spliced(folds: Folds, recordings: Path, estate: Path, seed: int, *options: str | Path) -> Path:
    """The script that arranges recordings into an estate comes with the data."""
    if not (estate / "labels.csv.gz").exists():
        script = folds.data.absolute().parent / "tools/estate.py"
        command = [sys.executable, script, recordings, estate, "--seed", str(seed), *options]
        subprocess.run(command, check=True, stdout=sys.stderr)
    return estate


def datasets(folds: Folds, estates: Path, form: str) -> list[Dataset]:
    data = folds.data
    if form == "windows":
        return [Dataset(folder) for folder in sorted(data.glob("windows/*"))]
    if form not in ESTATES:
        return [Dataset(folds.thinned(name) if form == "ait" else data / form / name, name) for name in NETWORKS]
    if form == OTHER_LABS:
        background = "--background", data / "recordings"
        folders = [_spliced(folds, data / form, estates / f"{form}-{seed}", seed, *background) for seed in _SEEDS]
        return [Dataset(folder, None, _SETTLE_DAYS) for folder in folders]
    found, options = [], ["--camouflaged"] * (form == "camouflaged")
    for third in range(FOLDS):
        if not (recordings := estates / f"sources/held-out-{third}").exists():
            write_held_out(data, third, recordings)
        for seed in _SEEDS:
            folder = _spliced(folds, recordings, estates / f"held-out-{third}/{form}-{seed}", seed, *options)
            found.append(Dataset(folder, NETWORKS[third], _SETTLE_DAYS))
    return found
