import json
import re

import pytest
from matplotlib.image import imread

from tests.browser import CHROMIUM, open_page
from tests.support import T0, WEB, cli, novel, pc, trifle
from tests.triage.reports.sites import DAY, QUIET, chatter, grave
from triage.incidents.actions import Actor, Origin, act_on_alert
from triage.reports.html import render_report
from triage.reports.periods import choose_period
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised


def text_in(page, element):
    inside = re.search(rf'<(\w+)[^>]* id="{element}".*?</\1>', page, re.DOTALL)[0]
    return " ".join(re.sub("<[^>]*>", " ", inside).split())


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_report_in_a_real_browser(posting, tmp_path):
    site = posting(**QUIET)
    hostile = Agent("009", "<img src=x onerror=\"document.title='run'\">", "")
    site.feed([chatter(agent=pc(n % 9) if n else hostile, time=T0 + 600 * n) for n in range(300)])
    site.one(novel(1, 13), hostile, T0 + 180_000)
    site.one(grave(2), WEB, T0 + 180_000)
    site.deliver()
    site.clock.now += 240
    site.judge(1, "threat")
    cli("report", "--config", site.config_file, "--out", page := tmp_path / "report.html", "--days", 99_999)

    seen = open_page(page, "--dump-dom", f"--screenshot={tmp_path / 'report.png'}", "--window-size=1000,1400")
    for text in ('id="alerts">302<', 'id="cards">2<', "Level 12 and above: 2", "Median 4 minutes", "(in force)"):
        assert text in seen
    assert "<title>wazuh-triage report" in seen
    assert not re.search(r"<(img|script|link|a|iframe)\b", seen)
    pixels = (imread(tmp_path / "report.png")[..., :3] * 255).round()
    assert (pixels == (0x0B, 0x66, 0xC3)).all(2).sum() > 500, "the line of cards is drawn"


def test_a_period_is_compared_with_the_one_before(posting):
    site = posting(**QUIET)
    site.clock.now = T0 - DAY
    site.feed([chatter(time=T0 - DAY + n) for n in range(7)] + [raised(grave(0), pc(0), T0 - DAY)])
    site.deliver()
    site.clock.now = T0
    sudo = alerts.sudo("deploy", "/bin/sh")
    sudo["rule"]["level"] = 13
    site.feed([chatter(), raised(sudo, WEB, T0), *(raised(grave(n), pc(n), T0) for n in (1, 2, 3))])
    site.one(trifle(4), pc(4))
    site.deliver()
    for incident, action in ((2, "take"), (3, "false_alarm"), (4, "take"), (2, "threat")):
        site.clock.now += 600
        site.judge(incident, action)
    act_on_alert(site.store, site.store.alerts.get(9), "false_alarm", Actor("U1", "u1", "c"), T0 + 9, Origin.SAMPLE)

    period = choose_period("2026-03-02", "2026-03-03", 30, site.config.zone, T0)
    page = render_report(site.config, site.store, period, now=T0 + DAY)
    assert re.findall(r'<b id="(\w+)">(\d+)</b>.*?(\d+) before', page) == [
        ("alerts", "6", "8"),
        ("suppressed", "1", "7"),
        ("forwarded", "5", "1"),
        ("listed", "1", "0"),
        ("cards", "4", "1"),
        ("confirmed", "1", "0"),
    ]
    assert text_in(page, "to-take").startswith("Median 20 minutes. Of 4 posted cards, 1 still waiting")
    assert text_in(page, "to-verdict").startswith("Median 40 minutes. Of 4 posted cards, 2 still waiting")
    assert "Threat, not resolved" in text_in(page, "threats")
    assert text_in(page, "hosts").endswith("Listed web-1 1 0 0 0 pc-2 0 0 1 0 pc-3 0 0 1 0 pc-4 0 0 0 1")
    assert text_in(page, "accounts").endswith("deploy 1 0 0 0")
    assert "0 of 1 reviewed sample" in text_in(page, "miss-rate")
    assert "The backup job ran web-1 The site rule quiet" in text_in(page, "hidden")


def test_replay_reports_on_no_alerts_and_on_one(tmp_path):
    for content, expected in ((b"", "No alerts in this period"), (raised(grave(1), WEB, T0), "job b is late on web-1")):
        cli("replay", "-", "--report", tmp_path / "r.html", input=content)
        assert expected in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("years", [["0002"], ["9998"], ["0002", "2026", "9998"]])
def test_alerts_from_broken_clocks_are_reported(tmp_path, years):
    (config := tmp_path / "config.yaml").write_text("timezone: America/Los_Angeles")
    stamps = [f"{year}-01-01T00:00:00.000+0000" for year in years]
    lines = [json.loads(raised(novel(n, 13), pc(n), T0)) | {"timestamp": stamp} for n, stamp in enumerate(stamps)]
    outputs = "--report", tmp_path / "r.html", "--cards", tmp_path / "cards.txt"
    cli("replay", "-", "--config", config, *outputs, input="\n".join(map(json.dumps, lines)))
    assert text_in((tmp_path / "r.html").read_text(), "alerts") == str(len(years))
