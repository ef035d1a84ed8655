"""The paper's comparisons and ablation: the score alone, on windows of one fold that no network was trained on."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from sklearn.metrics import average_precision_score, precision_recall_curve

from benchmarks.datasets import datasets
from benchmarks.folds import OURS, Folds, fold_arguments, third_of
from benchmarks.tables import PICTURES, print_machine, print_table
from model.scorer import Scorer
from model.training.examples import Examples

_LEFT_OUT = "fox"
_COMPARED = (OURS, "LSTM", "GRU", "LSTM-CNN", "Basic Informer", "Logistic regression")
_ABLATED = ("BiLSTM alone", "BiLSTM with feature attention", "BiLSTM-Informer without feature attention")


def _held_out(folds: Folds, estates: Path) -> dict[str, Examples]:
    folders = [datasets(folds, estates, form)[0].folder for form in ("plain", "camouflaged")]
    spliced = Examples.join([folds.examples(folder.name, folder, third_of(_LEFT_OUT)) for folder in folders])
    return {
        "AIT": folds.examples(_LEFT_OUT, folds.thinned(_LEFT_OUT), None),
        # The baseline settles what is routine, so the network's task is to rank the rest.
        "Estates": spliced.take(~np.char.endswith(spliced.kind, " routine")),
    }


def _scored(folds: Folds, held: dict[str, Examples], name: str) -> tuple[int, dict[str, list[float]]]:
    bundle = folds.model(_LEFT_OUT, name)
    scorer = Scorer(bundle, "cpu")
    steps = {part: np.pad(each.windows, ((0, 0), (0, 0), (0, 1))) for part, each in held.items()}
    return bundle.manifest.data["parameters"], {part: scorer.scores(list(map(bytes, steps[part]))) for part in held}


def main() -> None:
    parser = fold_arguments(__doc__)
    parser.add_argument("--estates", type=Path, help="where the estates are kept; by default in the cache")
    options = parser.parse_args()
    folds = Folds(options.data, options.cache)
    folds.prepare(options.jobs)
    held, names = _held_out(folds, options.estates or options.cache / "estates"), _COMPARED + _ABLATED
    with ProcessPoolExecutor(options.jobs) as pool:
        runs = dict(zip(names, pool.map(partial(_scored, folds, held), names), strict=True))
    print("# The paper's comparisons\n\nWritten by `python -m benchmarks.networks DATA`. Each row is one seed.")
    print_machine()
    print_table(
        ["Network", "Parameters", *(f"Average precision, {part}" for part in held)],
        (
            [name, f"{size:,}", *(f"{average_precision_score(held[part].threat, scores[part]):.3f}" for part in held)]
            for name, (size, scores) in runs.items()
        ),
    )
    figure, plots = pyplot.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    for part, plot in zip(held, plots, strict=True):
        for name in _COMPARED:
            plot.plot(*precision_recall_curve(held[part].threat, runs[name][1][part])[1::-1], label=name)
        plot.set(title=part, xlabel="Recall", ylabel="Precision", ylim=(0, 1.02))
    plots[0].legend(loc="lower left")
    figure.savefig(PICTURES / "curves.png", dpi=90)


if __name__ == "__main__":
    main()
