"""What SigmaHQ's rules cost: the start and the throughput of `replay`, with them and without, in CPU time."""

import gzip
import json
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import CHECKOUT, Usage, replay
from benchmarks.tables import arguments, print_machine, print_table

_ALERTS = {
    "Windows labs under attack": "recordings/recordings.json.gz",
    "Linux and Suricata": "ait-raw/russellmitchell/alerts.json.gz",
}
_MOST_ALERTS = 30_000


def main() -> None:
    parser = arguments(__doc__, data=True)
    parser.add_argument("--estate", type=Path, help="a folder whose alerts.json.gz holds whole Windows alerts")
    parser.add_argument("--runs", type=int, default=3, help="the quickest of this many counts")
    options = parser.parse_args()
    print_machine()
    with TemporaryDirectory() as name:
        folder = Path(name)
        configs = [folder / "without.yaml", folder / "with.yaml"]
        for config, paths in zip(configs, ([], [str(options.data.absolute() / "sigma/sigma-rules.zip")]), strict=True):
            config.write_text(json.dumps({"state_dir": name, "sigma": paths}))

        def run(alerts: Path, config: Path) -> Usage:
            return replay(CHECKOUT, folder, alerts, "--config", config)

        def both(alerts: Path) -> list[Usage]:
            """The two take turns, so that both meet the same machine."""
            runs = [[run(alerts, config) for config in configs] for _ in range(options.runs)]
            return [min(each) for each in zip(*runs, strict=True)]

        def write(source: Path, most: int) -> int:
            """Line by line, since a process's peak memory starts from that of its parent."""
            with gzip.open(source) as lines, alerts.open("wb") as out:
                return sum(bool(out.write(line)) for line in islice(lines, most))

        sources = {"Windows estate": options.estate / "alerts.json.gz"} if options.estate else {}
        sources |= {label: options.data / source for label, source in _ALERTS.items()}
        alerts = folder / "alerts.json"
        write(next(iter(sources.values())), 1)
        run(alerts, configs[0])  # This writes the bytecode.
        first = run(alerts, configs[1]).cpu_seconds
        (start, _), (start_with, _) = both(alerts)
        rows = [
            ("First start", f"{start:.2f} s", f"{first:.2f} s", f"{first - start:+.2f} s"),
            ("Start, once cached", f"{start:.2f} s", f"{start_with:.2f} s", f"{start_with - start:+.2f} s"),
        ]
        for label, source in sources.items():
            count = write(source, _MOST_ALERTS)
            (seconds, memory), (seconds_with, memory_with) = both(alerts)
            rate, rate_with = count / (seconds - start), count / (seconds_with - start_with)
            rows += [
                (f"{label}: alerts a second", f"{rate:,.0f}", f"{rate_with:,.0f}", f"{rate_with / rate - 1:+.0%}"),
                (f"{label}: memory", f"{memory:.0f} MB", f"{memory_with:.0f} MB", f"{memory_with - memory:+.0f} MB"),
            ]
        print_table(["", "Our own rules", "With SigmaHQ's", "Change"], rows)


if __name__ == "__main__":
    main()
