"""Times the console's pages on a large copied site, and decisions while somebody browses it; or else the reports."""

import resource
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from itertools import count, cycle
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import requests

from benchmarks.copied_site import DAYS, copied_site
from benchmarks.tables import arguments, print_machine, print_table
from foundation.history import DAY
from foundation.interpreter import tune_interpreter
from tests.support import Bench, pc
from triage.config import Secrets
from triage.console.parts import Parts
from triage.console.server import Server
from triage.scenarios import alerts
from triage.store.marks import LAST_INCIDENT, LAST_SEQ
from triage.store.raw_words import ALERTS_A_STRETCH, RawWords
from triage.store.sign_ins import SignIns, Visitor

_TRIES = 9


def _paths(site: Bench, rng: Random) -> dict[str, Callable[[], str]]:
    store = site.store

    def alert():
        return store.alerts.get(rng.randint(1, LAST_SEQ.read(store))).alert

    def account() -> str:
        return next(filter(None, (alert().account for _ in count())))

    def search(**fields: object) -> str:
        return f"/search?{urlencode(fields)}"

    def day() -> dict[str, str]:
        return dict.fromkeys(("from", "to"), time.strftime("%F", time.gmtime(time.time() - rng.randrange(DAYS) * DAY)))

    return {
        "Open incidents": lambda: "/",
        "Incident": lambda: f"/incidents/{rng.randint(1, LAST_INCIDENT.read(store))}",
        "Alert": lambda: f"/alerts/{rng.randint(1, LAST_SEQ.read(store))}",
        "Host": lambda: f"/host?{urlencode({'key': alert().host.key})}",
        "Account": lambda: f"/account?{urlencode({'name': account()})}",
        "Review": lambda: "/review",
        "Routine": lambda: "/tuning/routine",
        "Rules": lambda: "/tuning/rules",
        "Hidden, by excuse": lambda: "/tuning",
        "Hidden, the gravest": lambda: "/tuning/hidden",
        "Report": lambda: "/tuning/report",
        "Search: a common word": lambda: search(q="powershell"),
        "Search: a word in no alert": lambda: search(q=f"zarathustra{rng.randrange(1000)}"),
        "Search: common words that never meet": lambda: search(q='"windows cmd windows"'),
        "Search: host": lambda: search(host=alert().host.name),
        "Search: account": lambda: search(account=account()),
        "Search: account and word": lambda: search(account=account(), q="cmd"),
        "Search: a rule that never fired": lambda: search(rule=1),
        "Search: rule and day": lambda: search(rule=alert().rule.id, **day()),
    }


def _timed(name: str, get: Callable[[], requests.Response]) -> tuple[object, ...]:
    """A page that is worked out in the background is first loaded until it is ready."""
    began = time.process_time()
    while "data-reload" in get().text:
        time.sleep(0.5)
    first, wall, cpu, partial = time.process_time() - began, [], [], 0
    for _ in range(_TRIES):
        began, began_cpu = time.perf_counter(), time.process_time()
        (page := get()).raise_for_status()
        wall.append(time.perf_counter() - began)
        cpu.append(time.process_time() - began_cpu)
        partial += "Search further back" in page.text
    return name, *(f"{1000 * each:.0f}" for each in (median(cpu), max(cpu), median(wall), first)), partial


def _deciding(site: Bench) -> tuple[str, str]:
    """The median CPU and wall time for a batch of 20 alerts, in milliseconds."""
    cpu, wall = [], []
    for _ in range(200):
        lines = [alerts.raised(alerts.windows_logon(f"staff{n}"), pc(n), time.time()) for n in range(20)]
        began, began_cpu = time.perf_counter(), time.thread_time()
        site.pipeline.process(lines)
        wall.append(time.perf_counter() - began)
        cpu.append(time.thread_time() - began_cpu)
        time.sleep(0.02)
    return f"{1000 * median(cpu):.1f}", f"{1000 * median(wall):.1f}"


def time_pages(site: Bench) -> None:
    server, paths = Server(Parts(site.config, site.store, site.site, Secrets()), port=0), _paths(site, Random(0))
    url, browser, stop = f"http://127.0.0.1:{server.port}", requests.Session(), threading.Event()
    browser.trust_env = False

    def browse() -> None:
        for path in cycle(paths.values()):
            if stop.wait(1):
                return
            browser.get(url + path())

    with server:
        browser.get(SignIns(site.store).link(url, Visitor("", "benchmark"), "/", time.time())).raise_for_status()
        header = ["Page", "CPU ms, median", "worst", "Wall ms, median", "CPU ms until first ready", "Stopped early"]
        print_table(header, (_timed(name, lambda path=path: browser.get(url + path())) for name, path in paths.items()))
        alone = _deciding(site)
        (browsing := threading.Thread(target=browse)).start()
        browsed = _deciding(site)
        stop.set()
        browsing.join()
    print_table(["Deciding 20 alerts", "CPU ms", "Wall ms"], [("Alone", *alone), ("With a page a second", *browsed)])


def time_indexes(site: Bench) -> Iterator[tuple[str, str]]:
    """In CPU microseconds an alert. Nothing is kept."""
    store, last, count = site.store, LAST_SEQ.read(site.store), 20_000
    columns = [name for _, name, *_ in store.run("PRAGMA table_info(alerts)").fetchall()]
    moved = ", ".join(f"{name} + {10**12}" if name in ("seq", "ms") else name for name in columns)

    def cost(work: Callable[[], object], first: str = "SELECT 1", alerts: int = count) -> float:
        with store.transaction(keep=False):
            store.run(first).fetchall()
            began = time.process_time()
            work()
            return (time.process_time() - began) / alerts * 1e6

    def insert() -> None:
        store.write(
            f"INSERT INTO alerts SELECT {moved} FROM alerts WHERE seq BETWEEN ? AND ?", last // 2, last // 2 + count
        )

    both = [min(cost(insert, first) for _ in range(3)) for first in ("SELECT 1", "DROP INDEX alerts_by_account")]
    yield "By account, while deciding", f"{both[0] - both[1]:.1f}"
    oldest = "DELETE FROM raw_words WHERE first_seq IN (SELECT first_seq FROM raw_words ORDER BY 1 LIMIT 16)"
    list(RawWords(store).collect())
    words = cost(lambda: list(RawWords(store).collect()), oldest, 16 * ALERTS_A_STRETCH)
    yield "Of words, in spare time", f"{words:.0f}"


def time_commands(site: Bench) -> Iterator[tuple[object, ...]]:
    out = site.folder / "out"
    for command in (
        ["status"],
        ["digest"],
        ["report", "--out", out],
        ["hidden"],
        ["hidden", "--csv", out],
        ["audit", "hidden", "--out", out],
        ["search", "powershell"],
        ["search", "zarathustra"],
    ):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        child = subprocess.Popen(
            [sys.executable, "-m", "triage", *command, "--config", site.config_file], stdout=subprocess.DEVNULL
        )
        # A child's resource usage would count the memory of this process too.
        memory = "0"
        while child.poll() is None:
            memory = Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")[2].partition("kB")[0] or memory
            time.sleep(0.05)
        assert not child.returncode
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
        yield " ".join(word for word in command if word != out), f"{seconds:.1f}", int(memory) // 1000


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--alerts", type=int, default=1_000_000)
    parser.add_argument("--raw-days", type=float, default=DAYS, help="for how many of its days whole alerts are held")
    parser.add_argument("--source", type=Path, help="the alerts to copy; by default, the synthetic hospital's")
    parser.add_argument("--keep", type=Path, help="a folder in which the state is kept for the next run")
    parser.add_argument("--reports", action="store_true", help="time the reporting commands in place of the pages")
    options = parser.parse_args()
    tune_interpreter()
    print_machine()
    with TemporaryDirectory() as folder:
        site = copied_site(options.keep or Path(folder), options.alerts, options.raw_days, options.source)
        store = site.store
        print(f"{LAST_SEQ.read(store):,} alerts, {LAST_INCIDENT.read(store):,} incidents, ", end="")
        print(f"{store.retention.used_bytes() / 1e6:,.0f} MB")
        if options.reports:
            print_table(["Command", "CPU seconds", "Memory, MB"], time_commands(site))
        else:
            print_table(["Index", "CPU microseconds an alert"], time_indexes(site))
            time_pages(site)


if __name__ == "__main__":
    main()
