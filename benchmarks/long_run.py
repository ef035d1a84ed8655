"""The 1,500-host site for 45 days, with SigmaHQ's rules and no verdicts. No day may bring over 20 false messages.

It is the synthetic site of `benchmarks.estate`, whose logons and file changes hardly meet a Sigma rule. So its desktops
also replay the harmless background of real recordings, and run the corpus's agents, installers and administrators.
The shipped model was trained on other arrangements of those.
"""

import gzip
import heapq
import json
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from itertools import groupby, tee
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus.commands import Commands
from benchmarks.corpus.recordings import Recordings
from benchmarks.corpus.site import FOLDS, Site
from benchmarks.corpus.windows import WindowsEstate
from benchmarks.estate import Daily, Estate
from benchmarks.folds import Folds, fold_arguments
from benchmarks.tables import print_machine, print_table
from foundation.history import DAY
from foundation.interpreter import tune_interpreter
from model.bundle import load_bundle
from model.scorer import Scorer
from triage.config import load_config
from triage.engine import site as engine
from triage.engine.pipeline import Pipeline, batches
from triage.scenarios.hospital import START
from triage.store.state import exclusive, service_store
from triage.upgrade import upgrade

_MOST_MESSAGES = 20
_BLANK, _UPGRADE, _NEW_RULES = "blank", "upgrade", "new-rules"
_TITLES = {
    _BLANK: "From a blank history",
    _UPGRADE: "After an upgrade from 0.2.0",
    _NEW_RULES: "After SigmaHQ's rules arrive",
}
# The upgrade or the new rules come after this many days, two days before a patch day.
_DAYS_BEFORE = 20
# What the former release runs, in its own folder. Its arguments are the config and the files of alerts.
_FORMER_RELEASE = """
import sys
from pathlib import Path
from model.bundle import load_bundle
from model.scorer import Scorer
from triage.config import load_config
from triage.engine.pipeline import Pipeline, batches, tune_interpreter
from triage.engine.site import Site
from triage.store import Store
from wazuh_integration.sources.files import read_lines

tune_interpreter()
config = load_config(Path(sys.argv[1]))
pipeline = Pipeline(config, Store(config.state), Site(config), Scorer(load_bundle()))
for batch in batches(read_lines(list(map(Path, sys.argv[2:])))):
    pipeline.process(batch)
"""


def _programs(data: Path, estate: Estate, days: int) -> Iterator[tuple[float, bytes, str]]:
    desks = [(host, f"user{host.id}") for host in estate.desktops]
    for fold in range(FOLDS):
        site, recordings = Site("large site", fold, fold), Recordings.read(data, fold)
        site.days, site.start = days, START
        windows = WindowsEstate(site, desks, Commands.read(data, fold, recordings.everyday).windows)
        windows.background(recordings, alerts_a_day=1500)
        windows.administrators()
        windows.software(fleet=min(300, len(desks)), runs_a_day=60)
        yield from ((time, line, "") for time, line in site.lines())


def write_days(data: Path, folder: Path, hosts: int, alerts_a_day: int, days: int) -> list[Path]:
    """One file of alerts for each day. Beside it is a file with the attack steps, by the number of their line."""
    paths = [folder / f"{day + 1:02}.json.gz" for day in range(days)]
    if not paths[-1].exists():
        folder.mkdir(parents=True, exist_ok=True)
        estate = Estate(hosts, alerts_a_day)
        merged = heapq.merge(estate.timed(days), sorted(_programs(data, estate, days)))
        for path, (_, of_day) in zip(paths, groupby(merged, lambda row: (row[0] - START) // DAY), strict=False):
            rows = list(of_day)
            path.with_suffix(".steps").write_text(json.dumps([[n, row[2]] for n, row in enumerate(rows) if row[2]]))
            path.write_bytes(gzip.compress(b"\n".join(line for _, line, _ in rows), 1))
    return paths


def _labelled(paths: list[Path]) -> Iterator[tuple[bytes, str]]:
    for path in paths:
        steps = dict(json.loads(path.with_suffix(".steps").read_text()))
        yield from ((line, steps.get(n, "")) for n, line in enumerate(gzip.decompress(path.read_bytes()).splitlines()))


def _config_file(folder: Path, sigma: Path | None) -> Path:
    rules = {"sigma": [str(sigma.absolute())]} if sigma else {}
    (path := folder / "config.yaml").write_text(json.dumps({"state_dir": str(folder / "state")} | rules))
    return path


def _serve(config_file: Path, paths: list[Path], daily: Daily) -> None:
    """As the service would: it opens the state, upgrades it, and decides the alerts."""
    config = load_config(config_file)
    with exclusive(config.state), closing(service_store(config)) as store:
        upgrade(config, store)
        pipeline = Pipeline(config, store, engine.Site(config), Scorer(load_bundle()), keeps_raw=False)
        lines, steps = tee(_labelled(paths))
        decided = (each for batch in batches(line for line, _ in lines) for each in pipeline.process(batch).decisions)
        for decision, (_, step) in zip(decided, steps, strict=True):
            daily.add(decision, step)


def _run(sigma: Path, release: Path | None, paths: list[Path], scenario: str) -> Daily:
    tune_interpreter()
    daily, first = Daily(), 0 if scenario == _BLANK else _DAYS_BEFORE
    with TemporaryDirectory() as name:
        folder = Path(name)
        if scenario == _NEW_RULES:
            _serve(_config_file(folder, None), paths[:first], daily)
        elif scenario == _UPGRADE:
            arguments = _config_file(folder, None), *(path.absolute() for path in paths[:first])
            subprocess.run([sys.executable, "-E", "-c", _FORMER_RELEASE, *arguments], cwd=release, check=True)
        _serve(_config_file(folder, sigma), paths[first:], daily)
    return daily


def main() -> None:
    parser = fold_arguments(__doc__)
    parser.add_argument("--release", type=Path, help="a checkout of release 0.2.0, which the upgrade needs")
    parser.add_argument("--scenarios", nargs="+", choices=list(_TITLES), default=list(_TITLES))
    parser.add_argument("--hosts", type=int, default=1500)
    parser.add_argument("--alerts-a-day", type=int, default=100_000, help="besides about 5,000 of programs")
    parser.add_argument("--days", type=int, default=45)
    options = parser.parse_args()
    if _UPGRADE in options.scenarios and not options.release:
        parser.error("the scenario `upgrade` needs --release")
    size = options.hosts, options.alerts_a_day, options.days
    paths = write_days(options.data, options.cache / "site-{}-{}-{}".format(*size), *size)
    run = partial(_run, Folds(options.data, options.cache).sigma_rules, options.release, paths)
    with ProcessPoolExecutor(options.jobs) as pool:
        results = dict(zip(options.scenarios, pool.map(run, options.scenarios), strict=True))
    print("# A large site without verdicts\n")
    print("Written by `python -m benchmarks.long_run DATA --release FOLDER --alerts-a-day N`.")
    print("The site is synthetic: {:,} hosts, {:,} alerts a day besides programs, {} days.".format(*size))
    print_machine()
    rows = []
    for scenario, daily in results.items():
        messages = daily.cards + daily.notices
        [(day, most)] = messages.most_common(1) or [(0, 0)]
        rows.append([_TITLES[scenario], most, day + 1, sum(count > _MOST_MESSAGES for count in messages.values())])
    print_table(["Scenario", "Most false messages", "On day", f"Days above {_MOST_MESSAGES}"], rows)
    for scenario, daily in results.items():
        print(f"\n## {_TITLES[scenario]}")
        daily.print(range(_DAYS_BEFORE * (scenario == _UPGRADE), options.days))


if __name__ == "__main__":
    main()
