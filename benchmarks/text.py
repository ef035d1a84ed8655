"""The text model alone: what it finds in texts that it was not trained on, and what a score costs."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.corpus.texts import samples
from benchmarks.tables import arguments, print_machine, print_table
from model.text import ODD_TEXT, SUSPICIOUS_TEXT, Kind, TextModel, text_of
from model.training.text import Sample, TextModels, exceeded_by, fit_text_models, source_weights
from triage.learning.datasets import alerts_file, read_alerts

_SHARES = 0.1, 0.02, 0.01, 0.002


def _held_out(texts: Sequence[Sample], models: TextModels) -> np.ndarray:
    return np.array([models.without[sample.fold].score(sample.text) for sample in texts])


def _by_source(texts: Sequence[Sample], models: TextModels) -> Iterator[list[object]]:
    groups = defaultdict(list)
    for sample in texts:
        groups[sample.text.kind, sample.hostile, sample.source].append(sample)
    for (kind, hostile, source), group in sorted(groups.items()):
        scores = _held_out(group, models)
        reached = (f"{(scores >= score).mean():.1%}" for score in (ODD_TEXT, SUSPICIOUS_TEXT))
        yield [kind.name.lower(), "hostile" if hostile else "harmless", source, len(group), *reached]


def _by_share(texts: Sequence[Sample], models: TextModels) -> Iterator[list[object]]:
    for kind in Kind:
        own = [sample for sample in texts if sample.text.kind is kind]
        scores, weights = _held_out(own, models), source_weights(own)
        hostile = np.array([sample.hostile for sample in own])
        limits = [exceeded_by(share, scores[~hostile], weights[~hostile]) for share in _SHARES]
        found = [np.average(scores[hostile] > limit, weights=weights[hostile]) for limit in limits]
        yield [kind.name.lower(), *(f"{limit:.2f}: {share:.0%}" for limit, share in zip(limits, found, strict=True))]


def main() -> None:
    parser = arguments(__doc__, data=True)
    parser.add_argument("--time", nargs="*", default=[], metavar="FOLDER", help="labelled folders to time it on")
    options = parser.parse_args()
    texts = samples(options.data)
    models = fit_text_models(texts)
    print("# The text model\n\nWritten by `python -m benchmarks.text DATA --time FOLDER...`.")
    print("Each text is scored by a model that was trained without its third. The labels come from the texts' sources.")
    print_machine()
    print_table(
        ["Kind", "Label", "Source", "Texts", f"Reach {ODD_TEXT}", f"Reach {SUSPICIOUS_TEXT}"], _by_source(texts, models)
    )
    shares = (f"At {share:.1%} of the harmless" for share in _SHARES)
    print_table(["Score, and hostile texts above it", *shares], _by_share(texts, models))
    commands = [sample.text for sample in texts if sample.source == "recorded"]
    began = time.process_time()
    for text in commands:
        models.whole.margin(text)
    each = (time.process_time() - began) / len(commands)
    print(f"\nA command that is seen for the first time: {each * 1e6:.0f} CPU microseconds")
    for folder in options.time:
        alerts = list(read_alerts(alerts_file(options.data / folder)))
        fresh, began = TextModel(models.whole.weights, models.whole.lines), time.process_time()
        for alert in alerts:
            fresh.score(text_of(alert))
        print(f"\n{folder}: {(time.process_time() - began) / len(alerts) * 1e6:.1f} CPU microseconds an alert")


if __name__ == "__main__":
    main()
