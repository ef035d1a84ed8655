"""The whole pipeline on networks and recordings that its model has not seen, with our network or a rival in it."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from msgspec import structs

from benchmarks.corpus.site import FOLDS
from benchmarks.folds import NETWORKS, UNLEARNABLE, fold_model, prepare, third_of
from benchmarks.tables import arguments, print_table
from model.bundle import Bundle, load_bundle
from model.scorer import Score, Scorer
from triage.config import Config
from triage.engine.pipeline import tune_interpreter
from triage.learning.datasets import Labels, alerts_file
from triage.learning.evaluation import Tally, decisions, measures
from wazuh_integration.sources.files import read_lines

_OURS, _BASELINE, _LEVEL = "BiLSTM-Informer", "Baseline alone", "Level 7 and above"
_AIT_FORMS, _ESTATE_FORMS = ("ait", "ait-quiet", "ait-early"), ("plain", "camouflaged")
_SETTLE_DAYS = 7
Tallies = dict[tuple[str, str], dict[str, Tally]]


class _NoNetwork(Scorer):
    """Knows no noise and ranks nothing, so whatever is not routine notifies."""

    def __init__(self) -> None:
        shipped = load_bundle()
        super().__init__(Bundle(structs.replace(shipped.manifest, grounds={}), shipped.files))

    def judge(self, windows, cases, threshold):
        return [Score(0, 0, trusted=False)] * len(windows)


def _run(folder: Path, scorer: Scorer, settle_days: int) -> tuple[Tally, Tally]:
    """The pipeline's tally, and that of a plain threshold on Wazuh's level."""
    labels, ours, by_level = Labels(folder), Tally(settle_days), Tally(settle_days)
    for decision in decisions(read_lines([alerts_file(folder)]), Config(), scorer):
        alert, label = decision.alert, labels.take(decision.alert.id)
        ours.add_decision(decision, *label)
        by_level.add(alert.time, alert.host.key, *label, alert.rule.level >= 7)
    return ours, by_level


def _one_fold(data: Path, estates: Path | None, forms: list[str], job: tuple[str, str]) -> Tallies:
    tune_interpreter()
    network, left_out = job
    scorer = _NoNetwork() if network == _BASELINE else Scorer(fold_model(data, left_out, network * (network != _OURS)))
    runs = [(form, data / form / left_out, 0) for form in forms if form in _AIT_FORMS]
    if estates and NETWORKS.index(left_out) < FOLDS:
        held_out = estates / f"held-out-{third_of(left_out)}"
        runs += [(form, each, _SETTLE_DAYS) for form in forms for each in sorted(held_out.glob(f"{form}-*"))]
    tallies: Tallies = {}
    for form, folder, settle_days in runs:
        for method, tally in zip((network, _LEVEL), _run(folder, scorer, settle_days), strict=True):
            tallies.setdefault((form, method), {})[f"{folder.parent.name}/{folder.name}"] = tally
    return tallies


def _row(name: str, tallies: dict[str, Tally]) -> list[str]:
    m = measures(tallies, UNLEARNABLE)
    told = [m["steps_notified"], f"{m['false_notifications_per_day']:.2f}", f"{m['list_lines_per_day']:.1f}"]
    forwarded = [m["steps"], m["steps_surfaced"], f"{m['step_recall']:.3f}", f"{m['far']:.2%}"]
    return [name, *forwarded, f"{m['false_episodes_per_day']:.2f}", *(["-"] * 3 if name == _LEVEL else told)]


def main() -> None:
    parser = arguments(__doc__, data=True)
    parser.add_argument("--estates", type=Path, help="holds held-out-K/FORM-SEED, as docs/accuracy.md describes")
    parser.add_argument("--forms", nargs="+", default=[*_AIT_FORMS, *_ESTATE_FORMS])
    parser.add_argument("--networks", nargs="+", default=[_OURS, _BASELINE, "Logistic regression", "LSTM"])
    options = parser.parse_args()
    prepare(options.data, list(NETWORKS))
    pooled: Tallies = {}
    jobs = [(network, left_out) for network in options.networks for left_out in NETWORKS]
    with ProcessPoolExecutor(2) as pool:
        for result in pool.map(partial(_one_fold, options.data, options.estates, options.forms), jobs):
            for key, tallies in result.items():
                pooled.setdefault(key, {}).update(tallies)
    columns = ["Steps", "Forwarded", "Step recall", "False-alarm rate", "False episodes a day"]
    columns += ["Notified", "False notifications a day", "Lines a day"]
    for form in dict.fromkeys(form for form, _ in pooled):
        print_table([form, *columns], (_row(method, pooled[form, method]) for method in (*options.networks, _LEVEL)))
        ours = pooled[form, options.networks[0]]
        print_table(["Left out", *columns], (_row(name, {name: tally}) for name, tally in ours.items()))
        print("Not notified:", [name for name, step in measures(ours)["by_step"].items() if not step["notified"]])
    shipped = Scorer(load_bundle())
    windows = {folder.name: _run(folder, shipped, 0)[0] for folder in sorted(options.data.glob("windows/*"))}
    print_table(["Shipped model", *columns], (_row(name, {name: tally}) for name, tally in windows.items()))


if __name__ == "__main__":
    main()
