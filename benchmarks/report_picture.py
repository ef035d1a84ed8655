"""Draws the report that docs/leads.md shows, from the synthetic hospital and scripted verdicts. Needs Chromium."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import PICTURES, arguments
from foundation.history import DAY
from tests.browser import open_page
from tests.support import Bench
from triage.reports.html import render_report
from triage.scenarios.hospital import DAYS, INVENTORY, START, hospital_stream
from triage.store.incidents import Posted
from triage.store.statistics import Period

_DAYS_SHOWN = 4


def report_page(folder: Path) -> Path:
    site, stream = Bench(folder, {"assets.csv": INVENTORY}, assets="assets.csv"), list(hospital_stream())
    decisions = site.feed(each.line for each in stream)
    attacks = {decision.incident for decision, each in zip(decisions, stream, strict=True) if each.attack}
    cards = [incident for incident in site.store.incidents.since() if not incident.listed]
    for turn, incident in enumerate(cards):
        site.store.incidents.save_card(incident.id, "", Posted("C1", "1", incident.first), urgent=True)
        # Every other card gets a verdict, and every fourth is not even taken.
        steps = [["take", "threat" if incident.id in attacks else "false_alarm"], ["take"]][turn % 2]
        site.clock.now = incident.first
        for step in steps if turn % 4 != 3 else ():
            site.clock.now += 45 * 2 ** (turn % 7)
            site.judge(incident.id, step, "ANALYST")
    end = START + DAYS * DAY
    page = render_report(site.config, site.store, Period(end - _DAYS_SHOWN * DAY, end), synthetic=True, now=end)
    (folder / "report.html").write_text(page, "utf-8")
    return folder / "report.html"


def main() -> None:
    arguments(__doc__).parse_args()
    with TemporaryDirectory() as folder:
        options = f"--screenshot={PICTURES / 'report.png'}", "--window-size=1000,1240", "--hide-scrollbars"
        open_page(report_page(Path(folder)), *options)


if __name__ == "__main__":
    main()
