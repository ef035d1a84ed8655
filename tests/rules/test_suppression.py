from datetime import datetime

import pytest

from foundation.errors import InputError
from rules.rules_file import load_rules
from tests.support import T0, WEB, Bench, cli, pc, write_config
from triage.scenarios import alerts


def notable(number, level=7):
    """It calls for a person, without a strong finding."""
    return alerts.event(100000 + number, level, f"Trojan {'abc'[number]} found", "custom")


def rule(match, more="", name="r", expires="2099-01-01"):
    return (
        f"- id: {name}\n  action: suppress\n  match: {match}\n  owner: lead\n  reason: known\n  expires: "
        f"{expires}\n  {more}\n"
    )


def site_with(tmp_path, rules, **settings):
    files = {"rules.yaml": rules, "assets.csv": "name,match,core\nPortal,web-*,yes\n", "bad.txt": "203.0.113.66\n"}
    return Bench(tmp_path, files, rules="rules.yaml", assets="assets.csv", indicators=["bad.txt"], **settings)


def rule_behind(decision):
    return decision.reason.partition("_rule:")[2] or None


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("match", "hides"),
    [
        ("{rule_id: [5402, 31151]}", True),
        ("{rule_id: 3115}", False),
        ("{group: web_scan, level: 7-10}", True),
        ("{group: web_scan, level: '<10'}", False),
        ("{host: WEB-*}", True),
        ("{asset: portal, kind: port scan}", True),
        ("{subnet: 10.0.0.0/24}", True),
        ("{source_ip: 10.9.0.0/16, data.url: {regex: '^/adm'}}", True),
        ("{source_ip: 10.8.0.0/16}", False),
        ("{account: ann}", False),
    ],
)
def test_matching(tmp_path, match, hides):
    assert (site_with(tmp_path, rule(match)).one(alerts.web_scan("10.9.9.9")).reason == "suppress_rule:r") == hides


def test_exclusions_and_forward_rules_come_first(tmp_path):
    site = site_with(
        tmp_path, rule("{group: custom}", "except: {host: pc-1}") + "- {id: vip, action: forward, match: {host: pc-2}}"
    )
    assert [rule_behind(site.one(notable(1), pc(n))) for n in range(3)] == ["r", None, "vip"]


def test_a_high_level_and_an_indicator_must_be_named(tmp_path):
    site = site_with(
        tmp_path,
        rule("{host: web-1}")
        + rule("{rule_id: 100002}", name="named")
        + rule("{host: pc-1, indicator: 203.0.113.66}", name="known"),
    )
    cases = [
        (notable(1, 12), WEB),
        (notable(2, 12), WEB),
        (alerts.web_error("203.0.113.66"), WEB),
        (alerts.web_error("203.0.113.66"), pc(1)),
    ]
    assert [site.one(*case).reason for case in cases] == [
        "high_level",
        "suppress_rule:named",
        "indicator:203.0.113.66",
        "suppress_rule:known",
    ]


def test_a_window_across_midnight_and_a_clock_change(tmp_path):
    site = site_with(
        tmp_path,
        rule("{source_ip: 10.9.9.9/32}", "schedule: {days: [sat], from: 22:00, to: '04:00', timezone: Europe/Vienna}"),
    )
    times = [
        "2026-03-28T21:59:59+01:00",
        "2026-03-28T22:00:00+01:00",
        "2026-03-29T03:59:59+02:00",
        "2026-03-29T04:00:00+02:00",
        "2026-03-29T23:00:00+02:00",
    ]
    decisions = [site.one(alerts.web_scan("10.9.9.9"), time=at(time)) for time in times]
    assert list(map(rule_behind, decisions)) == [None, "r", "r", None, None]


def test_a_rule_holds_through_its_last_day_and_then_the_card_names_it(tmp_path):
    site = site_with(tmp_path, rule("{host: web-1}", expires="2026-03-02"))
    assert [site.one(notable(1), time=T0 + seconds).forwarded for seconds in (86399, 86400)] == [False, True]
    assert "The rule r would have suppressed this" in str(site.card(1))


def test_what_a_rule_hides_does_not_become_routine_behind_it(tmp_path):
    site = site_with(tmp_path, rule("{host: web-1}", expires="2026-03-11"))
    decisions = [site.one(notable(1), time=T0 + day * 86400) for day in range(11)]
    assert [decision.forwarded for decision in decisions[-2:]] == [False, True]


@pytest.mark.parametrize("pasted", [r"C:\Tools\a.exe", r"C:\\Tools\\a.exe", r"c:\\\\tools\\\\A.EXE", r"C:\Tools\*"])
def test_a_pasted_windows_path(tmp_path, pasted):
    site = site_with(tmp_path, rule(f"{{data.win.eventdata.imagePath: '{pasted}'}}"))
    assert not site.one(alerts.new_service("a", r"C:\\Tools\\a.exe")).forwarded


def test_a_pattern_that_would_backtrack_for_years(tmp_path):
    site = site_with(tmp_path, rule("{data.url: {regex: '^(a+)+$'}}"))
    assert site.one(alerts.web_error("10.0.0.1", "a" * 50_000 + "!")).reason != "suppress_rule:r"


@pytest.mark.parametrize(
    "spelling", ["2027-06-30", "30.06.2027", "6/30/2027", "30 June 2027", "'Jun 30, 2027'", "2027/06/30"]
)
def test_spellings_of_a_date(tmp_path, spelling):
    (tmp_path / "r.yaml").write_text(
        "\ufeff" + rule("{Host:\xa0a}", expires=spelling).replace("suppress", "Suppress"), newline="\r\n"
    )
    assert str(load_rules(tmp_path / "r.yaml")[0].last_day) == "2027-06-30"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *(
            (rule(match), "covers every alert")
            for match in ("{}", "{host: '*'}", "{source_ip: 0.0.0.0/0}", "{level: 0-16}", "{description: {regex: '.'}}")
        ),
        (rule("{host: a}").replace("  owner: lead\n", ""), "needs `owner`"),
        (rule("{host: a}", expires=""), "needs `expires`"),
        (rule("{host: a}", expires="01/02/2027"), "may be 2027-01-02 or 2027-02-01"),
        (rule("{hots: a}"), "Did you mean `host`"),
        (rule("{host: {regex: '(?=a)'}}"), "RE2"),
        (rule("{host: a}", "schedule: {days: [thu]}"), "timezone"),
        (rule("{host: a}") * 2, "used twice"),
    ],
)
def test_each_refusal(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(InputError, match=f"r.yaml, rule r.*{message}"):
        load_rules(tmp_path / "r.yaml")


MATCHES = [
    "{rule_id: 31151, source_ip: 10.9.9.0/30}",
    "{host: 'pc-*', group: web}",
    "{data.url: /admin, host: pc-1}",
    "{asset: Portal}",
]


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize("more", ["", "schedule: {from: '01:00', to: '03:00', timezone: UTC}"])
def test_a_back_test_agrees_with_what_the_service_then_does(tmp_path, match, more):
    bodies = [alerts.web_scan(f"10.9.9.{n}") for n in range(8)] + [notable(1, 13), alerts.web_error("203.0.113.66")]
    lines = [alerts.raised(bodies[n % 10], [WEB, pc(1), pc(2)][n % 3], T0 + 60 * n) for n in range(300)]
    forward = "- {id: vip, action: forward, match: {host: pc-2, source_ip: 10.9.9.1}}\n"
    after = site_with(tmp_path / "after", rule(match, more) + forward)
    hidden = sum(decision.reason == "suppress_rule:r" for decision in after.feed(lines))
    before = site_with(tmp_path / "before", "")
    before.feed(lines)
    (tmp_path / "past.json").write_bytes(b"\n".join(lines))
    assert hidden
    for files in ([], [tmp_path / "past.json"]):
        assert f"hide {hidden} of 300" in cli(
            "rules", "test", "--no-drill", *files, "--config", before.config_file, "--rules", after.config.rules
        )
    assert f"{hidden} hits" in cli("rules", "list", "--config", after.config_file)


def test_a_confirmed_threat_blocks_a_rule_unless_overridden(tmp_path):
    site = site_with(
        tmp_path / "site", rule("{rule_id: 100001}", expires="2026-03-01") + rule("{host: nowhere}", name="idle")
    )
    site.judge(site.one(notable(1)).incident, "threat")
    for more in ("", "allow_threats: yes"):
        site = site_with(tmp_path / "site", rule("{rule_id: 100001}", more) + rule("{host: nowhere}", name="idle"))
        said = cli("rules", "test", "--no-drill", "--config", site.config_file, fails=not more)
        assert "confirmed threat" in said
        assert "no past alert matches" in said
        # For a day, no rule hides what the threat's host does.
        assert site.one(notable(1), time=T0 + 60 + len(more)).reason == "confirmed_host"
    for more, deciding_rule in (("", None), ("allow_threats: yes", "r")):
        site = site_with(tmp_path / "site", rule("{rule_id: 100001}", more))
        by_another = notable(1) | {"data": {"srcuser": "scanner"}}
        assert rule_behind(site.one(by_another, pc(1), T0 + 90 + len(more))) == deciding_rule
    assert site.one(notable(1), pc(2), T0 + 200).reason == "never_routine"


def test_check_reports_every_mistake_of_a_rule(tmp_path):
    (tmp_path / "r.yaml").write_text("""
- id: r
  action: suppress
  match: {hots: a, level: high, source_ip: [10.0.0.300, 10.0.0.0/99], outcome: failed}
  except: {process: {regex: '(?=a)'}}
  schedule: {days: [thx, fry], from: '25:00', zone: UTC}
  reasn: known
  expires: soon
  allow_threats: perhaps
- {match: {host: a}}
- {id: r, action: forward, spares_floors: yes}
""")
    said = cli("rules", "check", tmp_path / "r.yaml", fails=True).splitlines()
    expected = [
        *("`schedule.zone`", "`reasn`", "`allow_threats`", "`hots`", "'high'", "10.0.0.300", "10.0.0.0/99"),
        *("Did you mean `failure`?", "RE2", "needs `owner` and `reason`", "'thx'", "'fry'", "'25:00'"),
        *("`schedule.timezone` is missing", "'soon'", "rule 2: `id` is missing", "rule 2: `action` is missing"),
        *("`spares_floors`", "used twice"),
    ]
    assert [
        words for words, line in zip(expected, said, strict=True) if words not in line or "r.yaml" not in line
    ] == []


def test_a_rule_that_spares_floors_comes_after_an_ordinary_one(tmp_path):
    site = site_with(tmp_path, rule("{host: web-1}", "spares_floors: yes") + rule("{rule_id: 100002}", name="named"))
    assert [rule_behind(site.one(notable(n))) for n in (1, 2)] == ["r", "named"]


def test_a_back_test_says_what_the_rule_would_cost_in_the_drill(tmp_path):
    site = site_with(tmp_path, rule("{group: windows}", name="wide") + rule("{host: nowhere}", name="idle"))
    site.one(alerts.windows_logon("ann"), pc(1))
    wide, idle = cli("rules", "test", "--config", site.config_file).split("\nidle\n")
    assert "Nobody would be notified of" in wide
    assert "In the drill it hides none of" in idle


def test_each_of_two_rules_that_hide_the_same_attack_is_warned_of(tmp_path):
    site = site_with(tmp_path, rule("{group: windows}", name="wide") + rule("{group: windows}", name="twin"))
    site.one(alerts.windows_logon("ann"), pc(1))
    assert cli("rules", "test", "--config", site.config_file).count("Nobody would be notified of") == 2


def test_a_back_test_on_files_scores_with_the_installed_configs_model(tmp_path):
    config = write_config(tmp_path, {"alerts.json": ""}, model="no-such-model")
    installed = {"WAZUH_TRIAGE_CONFIG": str(config)}
    assert "no-such-model" in cli("rules", "test", tmp_path / "alerts.json", env=installed, fails=True)
