"""What SigmaHQ's rules cost: the start and the throughput of `replay`, with them and without, in CPU time."""

import gzip
import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import arguments, print_machine, print_table

_ALERTS = {
    "Windows labs under attack": "recordings/recordings.json.gz",
    "Linux and Suricata": "ait-raw/russellmitchell/alerts.json.gz",
}
_MOST_ALERTS = 20_000


def _replay(alerts: Path, config: Path) -> tuple[float, float]:
    """CPU seconds, with those of the compiler's process, and peak memory in MB."""
    command = [sys.executable, "-m", "triage", "replay", str(alerts), "--config", str(config)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = arguments(__doc__, data=True)
    parser.add_argument("--runs", type=int, default=3, help="the quickest of this many counts")
    options = parser.parse_args()
    print_machine()
    with TemporaryDirectory() as name:
        folder = Path(name)
        configs = [folder / "without.yaml", folder / "with.yaml"]
        for config, paths in zip(configs, ([], [str(options.data.absolute() / "sigma/sigma-rules.zip")]), strict=True):
            config.write_text(json.dumps({"state_dir": name, "sigma": paths}))

        def both(alerts: Path) -> list[tuple[float, float]]:
            """The two take turns, so that both meet the same machine."""
            runs = [[_replay(alerts, config) for config in configs] for _ in range(options.runs)]
            return [min(each) for each in zip(*runs, strict=True)]

        files = {}
        for label, source in _ALERTS.items():
            with gzip.open(options.data / source) as lines:
                files[label] = list(islice(lines, _MOST_ALERTS))
        alerts = folder / "alerts.json"
        alerts.write_bytes(next(iter(files.values()))[0])
        first = _replay(alerts, configs[1])[0]
        (start, _), (start_with, _) = both(alerts)
        rows = [
            ("First start", f"{start:.2f} s", f"{first:.2f} s", f"{first - start:+.2f} s"),
            ("Start, once cached", f"{start:.2f} s", f"{start_with:.2f} s", f"{start_with - start:+.2f} s"),
        ]
        for label, lines in files.items():
            alerts.write_bytes(b"".join(lines))
            (seconds, memory), (seconds_with, memory_with) = both(alerts)
            rate, rate_with = len(lines) / (seconds - start), len(lines) / (seconds_with - start_with)
            rows += [
                (f"{label}: alerts a second", f"{rate:,.0f}", f"{rate_with:,.0f}", f"{rate_with / rate - 1:+.0%}"),
                (f"{label}: memory", f"{memory:.0f} MB", f"{memory_with:.0f} MB", f"{memory_with - memory:+.0f} MB"),
            ]
        print_table(["", "Our own rules", "With SigmaHQ's", "Change"], rows)


if __name__ == "__main__":
    main()
