import json
from pathlib import Path

import pytest

from foundation.history import DAY, HOUR
from tests.support import T0, WEB, Bench, cli, novel, pc
from tests.triage.reports.sites import QUIET, chatter
from triage.audit.hidden_totals import record_hidden_totals
from triage.scenarios import alerts


@pytest.fixture
def site(tmp_path):
    """Its days are an hour ahead of UTC."""
    site = Bench(tmp_path, timezone="Europe/Vienna", **QUIET)
    site.feed([chatter(agent=pc(n % 2), time=T0 + n) for n in range(3)])
    site.one(alerts.event(200001, 3, "Record of Zarathustra opened", "chatter", dstuser="Zarathustra"))
    site.one(alerts.vulnerability("CVE-2026-1"))
    site.one(novel(1), WEB)
    return site


def exported(site, *options):
    out = site.folder / "hidden.jsonl"
    cli("audit", "hidden", "--config", site.config_file, "--out", out, "--from", "2026-03-02", *options)
    return out, [json.loads(line) for line in out.read_text().splitlines()[1:-1]]


def test_each_hidden_alert_is_in_one_days_totals_and_the_export_agrees(site):
    def totals(now):
        record_hidden_totals(site.config, site.store, now)
        entries = [entry.detail for entry in site.store.audit.entries() if entry.what == "hidden"]
        return [(each["day"], each["reasons"]) for each in entries]

    assert totals(T0 + 22 * HOUR) == []
    site.clock.now = T0 + 23 * HOUR
    site.feed([chatter(time=T0 + 22 * HOUR), chatter(time=T0 + 23 * HOUR)])
    first_day = ("2026-03-02", {"suppress_rule:quiet": 4, "posture": 1})
    assert totals(T0 + 23 * HOUR) == totals(T0 + DAY) == [first_day]
    late = [("2026-03-02", {"suppress_rule:quiet": 1}), ("2026-03-03", {"suppress_rule:quiet": 1})]
    assert totals(T0 + 2 * DAY) == [first_day, *late]
    assert len(exported(site, "--to", "2026-03-02")[1]) == 6


def test_the_export_is_filtered_names_each_excuse_and_has_no_patient_data(site):
    out, lines = exported(site)
    assert [line["number"] for line in lines] == [1, 2, 3, 4, 5]
    assert {"finding": "unfamiliar", "by": "rule", "who": "quiet"} in lines[0]["excused"]
    assert "Zarathustra" not in out.read_text()
    for options, numbers in (("--host pc-0", [1, 3]), ("--rule 200001", [4]), ("--reason posture", [5])):
        assert [line["number"] for line in exported(site, *options.split())[1]] == numbers
    assert "Intact: 0 hidden alerts" in cli("audit", "verify", exported(site, "--host", "nowhere")[0])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: [lines[0], *lines[2:]], "lists 4 alerts, but 5 were signed"),
        (lambda lines: [lines[0], lines[1].replace("pc-0", "pc-9"), *lines[2:]], "does not fit"),
        (lambda lines: [lines[0].replace('"host":""', '"host":"x"'), *lines[1:]], "does not fit"),
        (lambda lines: lines[:-1], "cut off"),
        (lambda lines: lines[:1], "cut off"),
    ],
)
def test_a_changed_export_is_refused(site, change, cause):
    out, _ = exported(site)
    out.write_text("\n".join(change(out.read_text().splitlines())))
    assert cause in cli("audit", "verify", out, fails=True)


def test_an_export_of_the_first_format_verifies_as_windows_saves_it_but_not_for_another_signer(site, tmp_path):
    content = Path(__file__).with_name("hidden_format_1.jsonl").read_bytes()
    (saved := tmp_path / "saved").write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") + b"\r\n")
    assert "Intact: 5 hidden alerts" in cli("audit", "verify", saved)
    (other := tmp_path / "other.pem").write_text(cli("audit", "certificate", "--config", site.config_file))
    assert "not by the certificate given" in cli("audit", "verify", saved, "--cert", other, fails=True)
