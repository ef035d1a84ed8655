"""The whole pipeline on attacks and networks that its models have not seen, and what each of its parts adds."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from benchmarks.contributions import EXCUSE_COLUMNS, FINDING_COLUMNS, Contributions, excuse_rows, finding_rows
from benchmarks.datasets import ESTATES, FORMS, OTHER_LABS, Dataset, datasets, may_be_read
from benchmarks.folds import OURS, UNLEARNABLE, Folds, fold_arguments
from benchmarks.tables import print_machine, print_table
from benchmarks.variants import DEFAULT, VARIANTS, WITH_SIGMAHQ, decisions
from foundation.interpreter import tune_interpreter
from model.training.scenarios import FALSE_ALARM, LONGEST_STEP, UNKNOWN
from triage.learning.datasets import Labels, alerts_file
from triage.learning.evaluation import Tally, measures
from wazuh_integration.sources.files import read_lines

_LEVEL = "Level 7 and above"
# The share of steps that must notify, and the most false notifications a day.
_TARGETS = {
    (OTHER_LABS, DEFAULT): (0.95, 1),
    (OTHER_LABS, WITH_SIGMAHQ): (0.97, 1),
    ("plain", DEFAULT): (0.97, 1.5),
    ("camouflaged", DEFAULT): (0.97, 1.5),
    ("ait", DEFAULT): (1, 1),
}
_COLUMNS = ("Steps", "Forwarded", "Notified", "False notifications a day", "Lines a day", "False-alarm rate")


class Result(NamedTuple):
    ours: Tally
    # Of a plain threshold on Wazuh's level.
    by_level: Tally
    contributions: Contributions


Results = dict[Dataset, Result]


def _run(folds: Folds, variant: str, dataset: Dataset) -> Result:
    tune_interpreter()
    labels, lines = Labels(dataset.folder), read_lines([alerts_file(dataset.folder)])
    result = Result(Tally(dataset.settle_days), Tally(dataset.settle_days), Contributions())
    for decision in decisions(folds, VARIANTS[variant], dataset.left_out, lines):
        alert, (label, step) = decision.alert, labels.take(decision.alert.id)
        result.ours.add_decision(decision, label, step)
        result.by_level.add(alert.time, alert.host.key, label, step, alert.rule.level >= 7)
        counts = step not in UNLEARNABLE and (label != FALSE_ALARM or result.ours.days >= 0)
        result.contributions.add(decision, label if counts else UNKNOWN, step)
    return result


def _applies(variant: str, form: str) -> bool:
    """Only the estates have texts, and logs that Sigma rules are written for."""
    chosen = VARIANTS[variant]
    return variant == DEFAULT or form in ESTATES or (form == "ait" and chosen.network != OURS)


def _measures(results: Results, by_level: bool = False) -> dict:
    tallies = {each.name: result.by_level if by_level else result.ours for each, result in results.items()}
    return measures(tallies, UNLEARNABLE)


def _row(name: str, results: Results) -> list[object]:
    m = _measures(results, name == _LEVEL)
    notified = f"{m['steps_notified']} ({m['steps_notified'] / m['steps']:.1%})"
    told = [notified, f"{m['false_notifications_per_day']:.2f}", f"{m['list_lines_per_day']:.1f}"]
    return [name, m["steps"], m["steps_surfaced"], *(["-"] * 3 if name == _LEVEL else told), f"{m['far']:.2%}"]


def _steps(results: Results) -> list[tuple[str, bool]]:
    """The name of each attack step in each dataset, and whether it notified."""
    steps = [each for result in results.values() for each in result.ours.steps.items()]
    return [(name, step.notified) for name, step in steps if name not in UNLEARNABLE]


def _halves(name: str, results: Results) -> list[object]:
    halves = [[told for step, told in _steps(results) if may_be_read(step) == read] for read in (True, False)]
    return [name, *(f"{sum(half)} of {len(half)} ({sum(half) / len(half):.1%})" for half in halves)]


def _target_rows(pooled: dict[str, dict[str, Results]]) -> Iterator[list[object]]:
    for (form, variant), (share, most_false) in _TARGETS.items():
        if results := pooled.get(form, {}).get(variant):
            m = _measures(results)
            met = m["steps_surfaced"] == m["steps"] and m["steps_notified"] >= share * m["steps"]
            met &= m["false_notifications_per_day"] <= most_false
            yield [form, *_row(variant, results)[:5], f"{share:.0%} at {most_false}", "yes" if met else "no"]


def _print_form(form: str, by_variant: dict[str, Results]) -> None:
    print(f"\n## {form}")
    first = next(iter(by_variant.values()))
    print_table(["Variant", *_COLUMNS], [*(_row(*each) for each in by_variant.items()), _row(_LEVEL, first)])
    if form == OTHER_LABS:
        print_table(
            ["Notified", "The half that was read", "The other half"], (_halves(*each) for each in by_variant.items())
        )
    for variant in (DEFAULT, WITH_SIGMAHQ):
        if results := by_variant.get(variant):
            print(f"\n### {variant}")
            print_table(["Dataset", *_COLUMNS], (_row(each.name, {each: result}) for each, result in results.items()))
            contributions = [result.contributions for result in results.values()]
            print_table(["Finding", *FINDING_COLUMNS], finding_rows(contributions))
            print_table(["Excuse", *EXCUSE_COLUMNS], excuse_rows(contributions))
            shown = (step for step, told in _steps(results) if not told and (form != OTHER_LABS or may_be_read(step)))
            if missed := Counter(shown):
                print_table(
                    ["Not notified" + ", of the half that was read" * (form == OTHER_LABS), "Times"], missed.items()
                )


def main() -> None:
    parser = fold_arguments(__doc__)
    parser.add_argument("--estates", type=Path, help="where the estates are kept; by default in the cache")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    parser.add_argument("--variants", nargs="+", choices=list(VARIANTS), default=list(VARIANTS))
    options = parser.parse_args()
    folds = Folds(options.data, options.cache)
    folds.prepare(options.jobs)
    runs = [
        (form, variant, dataset)
        for form in options.forms
        for dataset in datasets(folds, options.estates or options.cache / "estates", form)
        for variant in options.variants
        if _applies(variant, form)
    ]
    models = dict.fromkeys((dataset.left_out, VARIANTS[variant].network or OURS) for _, variant, dataset in runs)
    pooled: dict[str, dict[str, Results]] = {}
    with ProcessPoolExecutor(options.jobs) as pool:
        list(pool.map(folds.model, *zip(*models, strict=True)))
        results = pool.map(partial(_run, folds), *list(zip(*runs, strict=True))[1:])
        for (form, variant, dataset), result in zip(tqdm(runs, "Replays"), results, strict=True):
            pooled.setdefault(form, {}).setdefault(variant, {})[dataset] = result
    print("# Accuracy\n\nWritten by `python -m benchmarks.accuracy DATA`. docs/accuracy.md explains the measures.")
    print("The estates' alerts are real, their arrangement is synthetic, and they are model-labelled.")
    print(f"In `ait`, each attack step is cut after {LONGEST_STEP:,} alerts.")
    print_machine()
    print_table(["Set", "Variant", *_COLUMNS[:4], "Target", "Met"], _target_rows(pooled))
    for form, by_variant in pooled.items():
        _print_form(form, by_variant)


if __name__ == "__main__":
    main()
