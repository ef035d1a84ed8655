"""How the product copes with a large site: many indicators, rules, assets, verdicts and stored alerts.

Everything is synthetic.
"""

import random
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import msgspec
import yaml

from benchmarks.estate import Estate
from benchmarks.speed import seconds
from benchmarks.tables import arguments, print_machine, print_table
from foundation.history import DAY
from foundation.interpreter import tune_interpreter
from rules.suppression import RuleText, compile_rule
from slack_bot.handlers.approvals import Answer, Approvals
from tests.support import T0, Bench, novel, pc
from triage.engine.pipeline import batches
from triage.engine.site import Site
from triage.incidents.actions import Actor
from triage.learning.retraining import retrain
from triage.records import Action, Sample, Scope
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.scenarios.hospital import START
from triage.store.marks import LAST_SEQ
from triage.tuning.backtest import test_on_history
from triage.tuning.blocked_rules import BlockedRules


def _with_addresses(count: int) -> list[bytes]:
    """Half are Windows alerts, and half have two addresses and a domain or hashes to look up."""
    rng, lines = random.Random(1), []
    for n, (line, _) in enumerate(islice(Estate(300, count // 2).stream(1), count // 2)):
        source = f"203.{n >> 16}.{n >> 8 & 255}.{n & 255}"
        body = alerts.suricata("ET INFO Observed DNS Query", source, "10.0.0.53")
        body["data"] |= (
            {"dns": {"rrname": f"www.site{n}.example.org"}}
            if n % 2
            else {"fileinfo": {"sha256": rng.randbytes(32).hex()}}
        )
        lines += [line, raised(body, pc(0), T0 + n * 86400 * 2 / count)]
    return lines


def indicators(folder: Path) -> None:
    rng = random.Random(0)
    makers = [
        *[lambda: f"{rng.randrange(11, 127)}.{rng.randrange(256)}.{rng.randrange(256)}.{rng.randrange(256)}"] * 8,
        *[lambda: f"{rng.randbytes(6).hex()}.example.net"] * 6,
        *[lambda: rng.randbytes(32).hex()] * 5,
        lambda: f"{rng.randrange(128, 190)}.{rng.randrange(256)}.{rng.randrange(256)}.0/{rng.choice((20, 22, 23, 24))}",
    ]
    (listed := folder / "indicators.txt").write_text("\n".join(rng.choice(makers)() for _ in range(1_000_000)))
    began = time.perf_counter()
    sites = {"With 1,000,000": Bench(folder / "with", indicators=[str(listed)])}
    loading = time.perf_counter() - began
    sites["With none"] = Bench(folder / "without")
    taken: dict[str, list[float]] = {name: [] for name in sites}
    # Batch by batch in turn, so that both meet the same machine.
    for number, batch in enumerate(batches(_with_addresses(160_000))):
        for name in list(sites)[:: 1 if number % 2 else -1]:
            taken[name].append(seconds(lambda site=sites[name], batch=batch: site.feed(batch)))
    base = sum(taken["With none"])
    print_table(
        ["Indicators", "Alerts a second", "Slower by"],
        ([name, f"{160_000 / sum(times):,.0f}", f"{sum(times) / base - 1:.1%}"] for name, times in taken.items()),
    )
    print(f"\nThe list loads in {loading:.0f} s")


def _rule(name: str, match: dict[str, object]) -> dict[str, object]:
    return {"id": name, "action": "suppress", "match": match, "owner": "o", "reason": "r", "expires": "2099-01-01"}


def _match_without_rule_id(n: int) -> dict[str, object]:
    """Ten shapes in turn. They name what the estate's alerts have, with values that come close but do not fit."""
    return [
        {"host": f"host-{n % 300}", "account": f"svc{n}"},
        {"host": f"host-{n}-*"},
        {"group": "windows", "account": f"user{n}x*"},
        {"source_ip": f"10.{100 + n // 250}.{n % 250}.0/24"},
        {"level": "3-7", "process": f"tool{n}.exe"},
        {"data.win.eventdata.image": f"*\\vendor{n}\\*.exe"},
        {"description": {"regex": f"job {n} (started|ended)"}},
        {"group": "syscheck", "object": f"/opt/app{n}/*"},
        {"host": "host-*", "command": f"*backup{n}.sh*"},
        {"subnet": "10.30.0.0/16", "data.srcuser": f"operator{n}"},
    ][n % 10]


def _cpu_seconds(call: Callable[[], object]) -> float:
    began = time.process_time()
    call()
    return time.process_time() - began


def site_files(folder: Path, share: float) -> None:
    rules, assets, count = round(2000 * share), round(10_000 * share), round(100_000 * share)
    patterns = ["ward{}-*", "*-unit{}", "*lab{}*", "host-{}-??", "label:room=r{}*"]
    rows = "".join(f"Asset {n},{patterns[n % 5].format(n)},no\n" for n in range(assets))
    files = {
        "rules.yaml": yaml.safe_dump([_rule(f"r{n}", _match_without_rule_id(n)) for n in range(rules)]),
        "assets.csv": f"name,match,core\n{rows}",
    }
    settings = {
        "Neither": {},
        f"{rules:,} rules without `rule_id`": {"rules": "rules.yaml"},
        f"{assets:,} wildcard inventory rows": {"assets": "assets.csv"},
    }
    sites = {name: Bench(folder / f"files{n}", files, **settings[name]) for n, name in enumerate(settings)}
    taken = dict.fromkeys(sites, 0.0)
    order = deque(sites)
    for batch in batches((line for line, _ in islice(Estate(1500, count).stream(1), count)), 2048):
        # The sites take turns to go first, as the first fills the caches that they share.
        order.rotate()
        for name in order:
            taken[name] += _cpu_seconds(partial(sites[name].feed, batch))
    loading = {name: _cpu_seconds(partial(Site, site.config)) for name, site in sites.items()}
    print_table(
        ["Site files", "CPU time for each alert", "Times the baseline", "Reading the files, once"],
        (
            [name, f"{spent / count * 1e6:.0f} µs", f"{spent / taken['Neither']:.2f}", f"{loading[name]:.2f} s"]
            for name, spent in taken.items()
        ),
    )


def days(folder: Path, share: float) -> None:
    """One site is fed up to its fourth day and another up to its 88th. They then take turns for four days each."""
    hosts, first_days, spent = round(5000 * share), (3, 87), [[0.0, 0], [0.0, 0]]
    sites, remaining = [Bench(folder / f"days{first}") for first in first_days], []
    for site, first in zip(sites, first_days, strict=True):
        lines = Estate(hosts, hosts).timed(first + 4)
        for day, timed in groupby(lines, lambda each: int((each[0] - START) // DAY)):
            if day < first:
                site.feed(line for _, line, _ in timed)
            else:
                remaining += [(day - first, site, batch) for batch in batches((line for _, line, _ in timed), 2048)]
    for _, site, batch in sorted(remaining, key=lambda each: each[0]):
        total = spent[sites.index(site)]
        total[:] = total[0] + _cpu_seconds(partial(site.feed, batch)), total[1] + len(batch)
    early, late = (cpu_seconds / count * 1e6 for cpu_seconds, count in spent)
    print_table(
        [f"CPU time for each alert of {hosts:,} hosts", "Days 4 to 7", "Days 88 to 91", "Ratio"],
        [[f"{LAST_SEQ.read(sites[1].store):,} alerts", f"{early:.0f} µs", f"{late:.0f} µs", f"{late / early:.2f}"]],
    )


def _site_with_history(folder: Path, verdicts: int, rules: int) -> Bench:
    """Half of the rules are in the file, and half were approved. One verdict in twenty is Threat."""
    in_file = [_rule(f"r{n}", _match_without_rule_id(n)) for n in range(rules // 2)]
    site = Bench(folder, {"rules.yaml": yaml.safe_dump(in_file)}, rules="rules.yaml")
    store = site.store
    lines = [raised(alerts.sudo(f"user{n}", "/bin/true"), pc(n % 1500), T0 + n) for n in range(verdicts)]
    decisions = site.feed(lines)
    with store.transaction():
        for n, decision in enumerate(decisions):
            kind, host = "false_alarm" if n % 20 else "threat", decision.alert.host.key
            scope, incident = Scope((host,) if kind == "threat" else (), ((decision.dedup_key, host),)), 10**6 + n
            store.actions.add(
                Action(incident, None, kind, f"U{n % 5}", "analyst", T0, T0, 0, decision.seq, 1, "", f"old {n}", scope)
            )
            store.actions.keep([Sample(decision, b"", [])], incident)
        for n in range(rules // 2):
            store.tuning.move(_proposed(site, n), "proposed", "approved", T0)
    site.site.in_force(store)
    return site


def _proposed(site: Bench, n: int) -> int:
    match = {
        "rule_id": "5402",
        "host_id": f"{100 + n % 1500}/pc-{n % 1500}",
        "actor": f"svc{n}",
        "command": "/bin/true",
    }
    return site.store.tuning.propose(msgspec.convert(_rule("draft", match), RuleText), "analyst", T0).id


def _click_costs(site: Bench, n: int) -> dict[str, float]:
    """Each click, with all that the service does about it before it decides the next alert."""
    incident = site.one(novel(n, level=12), pc(2000 + n), T0 + 10**6 + 7200 * n).incident
    approvals, lead = Approvals(site.config, site.store, site.site), Actor("ULEAD", "lead", "")
    draft, notices = _proposed(site, 10**6 + n), BlockedRules(site.config, site.store, site.site)
    clicks = {
        "False alarm": lambda: site.judge(incident, "false_alarm"),
        "Threat": lambda: site.judge(incident, "threat"),
        "Undo": lambda: site.judge(incident, "undo"),
        "Approve": lambda: approvals.settle(draft, Answer.approve, lead),
        "Revoke": lambda: approvals.settle(draft, Answer.revoke, lead),
    }
    return {
        name: _cpu_seconds(lambda click=click: (click(), site.site.in_force(site.store), notices.report(T0)))
        for name, click in clicks.items()
    }


def clicks(folder: Path, share: float) -> None:
    sizes = [(round(20_000 * part), round(2000 * part)) for part in (share / 10, share)]
    sites = [_site_with_history(folder / f"clicks{verdicts}", verdicts, rules) for verdicts, rules in sizes]
    rounds = [[_click_costs(site, n) for site in sites] for n in range(31)]
    rows = []
    for name in rounds[0][0]:
        small, large = (median(costs[size][name] for costs in rounds) for size in (0, 1))
        rows.append([name, f"{small * 1000:.2f} ms", f"{large * 1000:.2f} ms", f"{large / small:.2f}"])
    columns = [f"{verdicts:,} verdicts, {rules:,} rules" for verdicts, rules in sizes]
    print_table(["CPU time of a click, median", *columns, "Ratio"], rows)
    reading = _cpu_seconds(partial(Site(sites[1].config).in_force, sites[1].store))
    print(f"\nAfter a start, the larger history is read once, in {reading:.1f} s")


def back_test(folder: Path) -> None:
    matches = {
        "Rule id and host": {"rule_id": "60106", "host": "host-1*"},
        "A subnet alone": {"subnet": "10.31.0.0/24"},
        "An account pattern, with a schedule": {"account": "user01*"},
        "Rule id and a raw field": {"rule_id": "92213", "data.win.eventdata.targetFilename": "*PolicyTest_1*"},
    }
    schedule = {"from": "08:00", "to": "12:00", "timezone": "Europe/Vienna"}
    rules = [
        _rule(name, match) | ({"schedule": schedule} if "schedule" in name else {}) for name, match in matches.items()
    ]
    # The first rule is in force while the alerts are stored, so the same run gives what the service did.
    site = Bench(folder / "history", {"rules.yaml": yaml.safe_dump(rules[:1])}, rules="rules.yaml")
    lines = (line for line, _ in islice(Estate(1500, 100_000).stream(10), 1_000_000))
    replay = seconds(lambda: all(site.feed(batch) for batch in batches(lines)))
    rows = []
    for rule in (compile_rule(msgspec.convert(rule, RuleText)) for rule in rules):
        began = time.perf_counter()
        tested = test_on_history(rule, site.site, site.store)
        rows.append([rule.id, f"{tested.matched:,}", f"{time.perf_counter() - began:.1f} s"])
    print_table(
        [f"Back-test on {tested.alerts:,} alerts", "Matches", "Time"],
        [*rows, ["Making and deciding them", "", f"{replay:.0f} s"]],
    )
    print(f"\nIn force, the first rule suppressed {site.store.tuning.hits()[rules[0]['id']][0]:,} of them")
    site.store.retention.prune(T0 + 8 * 86400, 7, 90, 1e12)
    print(f"Without raw alerts, the state takes {site.store.retention.used_bytes() / tested.alerts:.0f} bytes an alert")


def retraining(folder: Path) -> None:
    site, lines = Bench(folder / "verdicts"), []
    for n in range(16_000):
        bodies = [alerts.web_error("10.0.0.50")] * 6 if n % 3 else [novel(n % 300)] * 3
        if n % 25 == 0:
            bodies = [alerts.sudo(f"intruder{n}", "/bin/sh")]
        lines += [raised(body, pc(n % 401), T0 + 2000 * n + 2 * k) for k, body in enumerate(bodies)]
    site.feed(lines)
    incidents = list(site.store.incidents.since())[:10_000]
    for incident in incidents:
        site.judge(
            incident.id,
            "threat" if incident.primary_step.shown.rule_id == "5402" else "false_alarm",
            f"U{incident.id % 5}",
        )
    began = time.perf_counter()
    outcome = retrain(site.config, site.store, "benchmark", T0)
    print_table(
        ["Verdicts", "Retraining, with its gate", "Outcome"],
        [[f"{len(incidents):,}", f"{time.perf_counter() - began:.0f} s", outcome.why]],
    )


def main() -> None:
    parser = arguments(__doc__)
    names = ["indicators", "site-files", "days", "clicks", "back-test", "retraining"]
    parser.add_argument("--only", nargs="*", default=names, choices=names)
    parser.add_argument("--share", type=float, default=1, help="the share of their size for site-files to clicks")
    options = parser.parse_args()
    runs = indicators, *(partial(part, share=options.share) for part in (site_files, days, clicks))
    parts = dict(zip(names, (*runs, back_test, retraining), strict=True))
    print_machine()
    tune_interpreter()
    with TemporaryDirectory() as folder:
        for part in options.only:
            parts[part](Path(folder))


if __name__ == "__main__":
    main()
