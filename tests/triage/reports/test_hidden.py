import csv
import io
import re

import pytest

from foundation.errors import InputError
from tests.support import T0, WEB, Bench, cli, novel, pc
from tests.triage.reports.sites import DAY, HOUR, QUIET, chatter, words
from triage.reports.hidden import hidden_message
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised


@pytest.fixture
def site(tmp_path):
    """Its days are an hour ahead of UTC."""
    site = Bench(tmp_path, timezone="Europe/Vienna", **QUIET)
    site.feed(
        [
            chatter("early", time=T0 - HOUR - 1),
            *(chatter(agent=pc(n % 2), time=T0 - HOUR + n) for n in range(5)),
            chatter("export", 10),
            raised(alerts.vulnerability("CVE-2026-1"), WEB, T0),
            raised(novel(1, 13), pc(7), T0),
            chatter("late", time=T0 + DAY - HOUR),
        ]
    )
    return site


def table(site, *options):
    cli("hidden", "--config", site.config_file, "--csv", out := site.folder / "hidden.csv", *options)
    return list(csv.DictReader(io.StringIO(out.read_text("utf-8-sig"))))


@pytest.mark.parametrize("day", ["2026-03-02", "2 March 2026", "Mar 2nd, 2026"])
def test_a_day_of_the_sites_zone_by_pattern_and_host_and_the_gravest_first(site, day):
    *activity, vulnerability = table(site, "--from", day, "--to", day)
    gravest, *others = [(row["level"], row["description"], row["host"], row["alerts"]) for row in activity]
    assert gravest == ("10", "The export job ran", "web-1", "1")
    assert sorted(others) == [("3", "The backup job ran", "pc-0", "3"), ("3", "The backup job ran", "pc-1", "2")]
    (first,) = (row for row in activity if row["host"] == "pc-0")
    assert (first["reason"], first["first"]) == ("suppress_rule:quiet", "2026-03-02 00:00:00 CET")
    assert vulnerability["reason"] == "posture"


def test_rows_from_before_patterns_were_stored_are_told_apart_by_rule(site):
    site.store.write("UPDATE alerts SET pattern = '', habit = '', outcome = NULL")
    assert len(table(site, "--from", "0001-01-01", "--to", "9999-12-31")) == 6


def test_the_command_and_the_slack_view_say_the_same(site):
    said = cli("hidden", "--config", site.config_file, "--to", "2026-03-02", "--days", 2, "--most", 1)
    message = words([hidden_message(site.config, site.store, "2026-03-01 to 2026-03-02", T0)])
    for text in (said, message):
        assert text.startswith("Suppressed in 2026-03-01 to 2026-03-02 (2 days): 8 alerts in 5 groups")
        assert re.search(r"Level 10: The export job ran \(rule \d+\) on web-1, 1 alert. The site rule quiet", text)
    assert "4 more groups" in said
    assert "the last 24 hours: 9 alerts" in hidden_message(site.config, site.store, "", T0).title


def test_bad_dates_and_outputs_are_refused_with_the_cause(site):
    def refusal(*options):
        return cli("hidden", "--config", site.config_file, *options, fails=True)

    assert "`--from` is '03/04/2026', which may be 2026-03-04 or 2026-04-03" in refusal("--from", "03/04/2026")
    assert "after its end" in refusal("--from", "2026-03-04", "--to", "2026-03-03")
    assert "would be overwritten" in refusal("--csv", site.store.path)
    with pytest.raises(InputError, match="no date"):
        hidden_message(site.config, site.store, "soon", T0)


def test_no_cell_is_a_formula_whichever_mark_the_spreadsheet_splits_at(tmp_path):
    site = Bench(tmp_path, **QUIET)
    names = ["=1+1", "+cmd", "-2", "@SUM(A1)", "\t=1", "a;=1+1", 'a;"=1', "a\r=1", "\uff1d1"]
    site.feed([chatter(agent=Agent(str(n), name, "")) for n, name in enumerate(names, 1)])
    assert len(table(site, "--from", "2026-03-02")) == len(names)
    for mark in ",;\t":
        rows = csv.reader(io.StringIO((tmp_path / "hidden.csv").read_text("utf-8-sig")), delimiter=mark)
        assert not [cell for row in rows for cell in row if cell.strip(' "').startswith(tuple("=+-@\uff1d"))]


def test_patient_data_stays_out(tmp_path):
    site = Bench(tmp_path, **QUIET)
    body = alerts.event(200001, 3, "Record of Quenby Zarathustra opened", "chatter", patient="Quenby Zarathustra")
    site.one(body)
    (row,) = table(site, "--from", "2026-03-02")
    assert row["description"].startswith("Record of")
    assert "Zarathustra" not in str(row)
