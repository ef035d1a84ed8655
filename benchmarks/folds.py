"""Trains the shipped model: python -m benchmarks.folds DATA OUT. Also holds the folds that the benchmarks share.

A fold leaves out one AIT network, and a third of the Windows recordings and everyday commands. Windows and models are
cached in .cache/, which is not refreshed by itself: delete its folder `folds` after a change to features or training.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpus.__main__ import SITES, build
from benchmarks.corpus.site import FOLDS
from benchmarks.tables import arguments
from model.bundle import Bundle, load_bundle
from model.settings import PRESETS, Settings
from model.training.examples import Examples, examples_from
from triage.engine.pipeline import tune_interpreter
from triage.learning.datasets import read_trace

NETWORKS = ("fox", "harrison", "russellmitchell", "wheeler", "wilson")
# It looks like background from the first second, and the same signature is a false alarm in another network.
UNLEARNABLE = ("dnsteal",)
CACHE = Path(".cache/folds")
COMPACT = PRESETS["compact"]
_WHOLE_ALERTS = "russellmitchell"
_VALIDATING_SITES = ("windows-5", "linux-3", "services-7")


def third_of(left_out: str) -> int:
    """The third of the recordings that is left out together with this AIT network."""
    return NETWORKS.index(left_out) % FOLDS


def _folders(data: Path, left_out: str | None) -> dict[str, Path]:
    third = None if left_out is None else third_of(left_out)
    # Only the Windows sites draw on the recordings.
    windows, others = CACHE / f"corpus-{'whole' if third is None else third}", CACHE / "corpus"
    if not windows.exists():
        build(data, windows, third, 0, ["windows"])
    if not others.exists():
        build(data, others, None, 0, [kind for kind in SITES if kind != "windows"])
    folders = {name: data / "ait" / name for name in NETWORKS if name != left_out}
    if left_out != _WHOLE_ALERTS:
        folders["whole alerts"] = data / "ait-raw" / _WHOLE_ALERTS
    return folders | {site.name: site for site in sorted([*windows.iterdir(), *others.iterdir()])}


def _cached(window: int, name: str, folder: Path) -> Path:
    path = CACHE / f"windows-{window}" / f"{folder.parent.name}-{folder.name}.npz"
    if not path.exists():
        tune_interpreter()
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **vars(examples_from(read_trace(folder, UNLEARNABLE), window, name)))
    return path


def examples(name: str, folder: Path, window: int = COMPACT.window) -> Examples:
    return Examples(**np.load(_cached(window, name, folder)))


def prepare(data: Path, folds: list[str | None], window: int = COMPACT.window) -> None:
    """Fill the cache of windows on both cores, before several processes come to need it."""
    wanted = {folder: name for left_out in folds for name, folder in _folders(data, left_out).items()}
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(partial(_cached, window), wanted.values(), wanted))


def trained(data: Path, left_out: str | None, network: str = "", settings: Settings = COMPACT) -> Bundle:
    """Three synthetic sites validate, and the AIT network after the one that is left out."""
    import torch

    from benchmarks import rivals
    from model.training.fitting import split, train

    torch.set_num_threads(1)
    folders = _folders(data, left_out)
    after = NETWORKS[(NETWORKS.index(left_out) + 1) % len(NETWORKS)] if left_out else "wheeler"
    validators = [after, *_VALIDATING_SITES]
    parts = split({name: examples(name, folder, settings.window) for name, folder in folders.items()}, validators)
    facts = {"networks": list(folders), "validated_on": validators, "without": UNLEARNABLE}
    return train(*parts, settings, facts, partial(rivals.build, network or rivals.OURS))


def fold_model(data: Path, left_out: str, network: str = "") -> Bundle:
    folder = CACHE / "models" / f"{network or 'ours'}-{left_out}"
    if not folder.exists():
        trained(data, left_out, network).save(folder)
    return load_bundle(folder)


if __name__ == "__main__":
    parser = arguments(__doc__, data=True)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    prepare(options.data, [None])
    trained(options.data, None).save(options.out)
