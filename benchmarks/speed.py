"""The hook beside a process per alert that imports requests, and `replay` and `serve` beside another release."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.estate import Estate
from benchmarks.tables import arguments, print_machine, print_table
from foundation.history import DAY
from tests.slack_stand_in import APP_TOKEN, BOT_TOKEN, StandIn
from tests.support import HOOK, T0, Running, novel, pc, until
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store import FILE, TOTALS
from triage.store.database import read_only
from wazuh_integration.sources.files import read_lines

_ALERTS = "alerts.json.gz"
_POLL_S = 0.05
CHECKOUT = Path(__file__).absolute().parents[1]


def seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def _spawn(command: list[str], environment: dict[str, str]) -> float:
    """The CPU seconds of the command. Its wall time would mostly show how busy the machine is."""
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, environment), 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime


def _process_per_alert() -> float:
    return _spawn([sys.executable, "-c", "import requests"], {"PATH": os.defpath})


def hook(folder: Path) -> float:
    """Returns the baseline. The two take turns, so that both meet the same machine."""
    environment = {"PATH": os.defpath, "WAZUH_TRIAGE_SPOOL": str(folder / "spool")}
    baseline, calls = [], {1: [], 60: []}
    for _ in range(15):
        baseline.append(_process_per_alert())
        for size, times in calls.items():
            (folder / "alert").write_bytes(b"x" * size * 1024)
            times += [_spawn([str(HOOK), str(folder / "alert")], environment) for _ in range(20)]
    base = median(baseline)
    rows = [
        [f"The hook, {size} KB", f"{median(times) * 1000:.1f} ms", f"{base / median(times):.0f}"]
        for size, times in calls.items()
    ]
    print_table(
        ["One call", "Median CPU time", "Times quicker"],
        [['`python -c "import requests"`', f"{base * 1000:.0f} ms", 1], *rows],
    )
    return base


class Usage(NamedTuple):
    """Of one command, from its start to its end, with any processes that it started."""

    cpu_seconds: float
    megabytes: float


def on_one_core(checkout: Path, folder: Path) -> dict[str, Any]:
    """The options of `Popen` that run the code in `checkout`, with bytecode kept as in an installed package."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"PYTHONPATH": str(checkout), "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    core = {max(os.sched_getaffinity(0))}
    return {"env": environment, "cwd": checkout, "preexec_fn": lambda: os.sched_setaffinity(0, core)}


def usage_of(process: subprocess.Popen[Any]) -> Usage:
    """Waits for the process to end."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def replay(checkout: Path, folder: Path, file: Path, *options: str | Path) -> Usage:
    command = [sys.executable, "-m", "triage", "replay", file.absolute(), "--decisions", os.devnull, *options]
    return usage_of(subprocess.Popen(command, stdout=subprocess.DEVNULL, **on_one_core(checkout, folder)))


def _serve(checkout: Path, folder: Path, file: Path, count: int) -> Usage:
    """The service starts, finds the file as its alerts.json, and is stopped once it has stored the last decision."""
    with closing(StandIn()) as slack, TemporaryDirectory(dir=folder) as site:
        running, options = Running(Path(site), slack, alerts_log="alerts.json"), on_one_core(checkout, folder)
        running.environment = options.pop("env") | {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN}
        process = running.start(**options).process
        try:
            os.link(file, Path(site, "alerts.json"))
            # Not through `Store`, which would upgrade the state of an older release.
            with closing(read_only(running.state / FILE)) as state:
                while state.execute(f"SELECT total(value) FROM marks WHERE name IN {TOTALS}").fetchone()[0] < count:
                    assert process.poll() is None, running.output
                    time.sleep(_POLL_S)
            process.terminate()
            return usage_of(process)
        finally:
            running.stop()


def _write(file: Path, lines: Iterable[bytes]) -> int:
    count = 0
    with file.open("wb") as out:
        for line in lines:
            count += 1
            out.write(line.rstrip() + b"\n")
    return count


def _in_turn(run: Callable[[Path], Usage], checkouts: list[Path], runs: int) -> list[Usage]:
    """The median CPU time and the highest peak of each. They take turns, so that all meet the same machine."""
    results = zip(*([run(checkout) for checkout in checkouts] for _ in range(runs)), strict=True)
    return [Usage(median(cpu for cpu, _ in each), max(peak for _, peak in each)) for each in results]


def throughput(folder: Path, recordings: dict[str, Path], baseline: Path | None, runs: int) -> None:
    """`replay` reads a recording as it is, compressed."""
    checkouts, file = [CHECKOUT, *([baseline.absolute()] if baseline else [])], folder / "stream.json"
    streams = [(name, original, read_lines([original])) for name, original in recordings.items()]
    streams.append(("first day of 1,500 synthetic hosts", file, (line for line, _ in Estate(1500, 30_000).stream(1))))
    _write(file, [raised(novel(0), pc(0), T0)])
    for checkout in checkouts:  # This writes the bytecode.
        _serve(checkout, folder, file, 1)
        replay(checkout, folder, file)
    rows = []
    for name, original, lines in streams:
        count = _write(file, lines)
        commands = {
            "replay": partial(replay, folder=folder, file=original),
            "serve": partial(_serve, folder=folder, file=file, count=count),
        }
        for command, run in commands.items():
            ours, *others = _in_turn(run, checkouts, runs)
            row = [f"`{command}`, {name}", f"{count:,}", f"{count / ours.cpu_seconds:,.0f}", f"{ours.megabytes:.0f} MB"]
            for cpu_seconds, _ in others:
                row += [f"{count / cpu_seconds:,.0f}", f"{cpu_seconds / ours.cpu_seconds:.2f}"]
            rows.append(row)
    header = ["One core, start-up included", "Alerts", "Alerts a CPU-second", "Peak memory"]
    print_table([*header, *(["The baseline's alerts a CPU-second", "Times the baseline"] if baseline else [])], rows)


def memory(folder: Path, flood: int) -> None:
    def new_sources(count: int) -> Iterator[bytes]:
        for n in range(count):
            source = f"{11 + (n >> 16)}.{n >> 8 & 255}.{n & 255}.7"
            body = alerts.web_error(source) if n % 4 else alerts.ssh_logon(f"user{n % 50}", source)
            yield raised(body, pc(n % 200), T0 + n / 2)

    rows = []
    streams = {
        "5,000 hosts for 20 days": (line for line, _ in Estate(5000, 5000).stream(20)),
        "Each alert from a new address": new_sources(flood),
    }
    for name, lines in streams.items():
        count = _write(file := folder / "many.json", lines)
        cpu_seconds, megabytes = _serve(CHECKOUT, folder, file, count)
        rows.append([name, f"{count:,}", f"{count / cpu_seconds:,.0f}", f"{megabytes:.0f} MB"])
        file.unlink()
    print_table(["`serve`", "Alerts", "Alerts a CPU-second", "Peak memory"], rows)


def latency(folder: Path, baseline: float) -> None:
    with closing(StandIn()) as slack:
        (folder / "alerts.json").touch()
        running = Running(folder, slack, alerts_log="alerts.json", slack={"cards_per_hour": 100}).start()
        try:
            waits = []
            for n in range(40):
                time.sleep(2.1 + n % 7 / 100)
                began = time.time()
                # Tampering on another host and another day always gets a card of its own.
                running.hook(raised(alerts.log_cleared("ann"), pc(n), T0 + 2 * DAY * n))
                waits.append(until(lambda n=n: slack.cards[n:])[0]["at"] - began)

            def used() -> float:
                return sum(map(int, Path(f"/proc/{running.process.pid}/stat").read_text().split()[13:15])) / os.sysconf(
                    "SC_CLK_TCK"
                )

            before = used()
            time.sleep(30)
            idle = (used() - before) / 30
        finally:
            running.stop()
    rows = [
        ["Hook to Slack, median of 40", f"{median(waits) * 1000:.0f} ms"],
        ["Hook to Slack, 95th percentile", f"{quantiles(waits, n=20)[-1] * 1000:.0f} ms"],
        ["The CPU time of a process per alert, before it does anything", f"{baseline * 1000:.0f} ms"],
        ["Share of a core with no alerts", f"{idle:.2%}"],
    ]
    print_table(["When idle", "Measured"], rows)


def main() -> None:
    parser = arguments(__doc__, data=True)
    parser.add_argument("--only", nargs="*", default=["throughput", "memory", "latency"])
    parser.add_argument("--estate", type=Path, help=f"a folder whose {_ALERTS} holds whole Windows alerts")
    parser.add_argument("--baseline", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--flood", type=int, default=1_000_000, help="the alerts from new addresses, for memory")
    parser.add_argument("--runs", type=int, default=3, help="how often each throughput is measured")
    options = parser.parse_args()
    recordings = {"Windows estate": options.estate / _ALERTS} if options.estate else {}
    recordings["AIT"] = options.data / "ait-raw/russellmitchell" / _ALERTS
    print_machine()
    with TemporaryDirectory() as name:
        baseline = hook(folder := Path(name))
        parts = {
            "throughput": lambda: throughput(folder, recordings, options.baseline, options.runs),
            "memory": lambda: memory(folder, options.flood),
            "latency": lambda: latency(folder, baseline),
        }
        for part in options.only:
            parts[part]()


if __name__ == "__main__":
    main()
