import json
import tracemalloc
from datetime import datetime, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slack_bot.cards import Cards
from tests.support import T0, WEB, Bench
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, event, raised
from wazuh_integration.alert import leaves
from wazuh_integration.parser import MAX_ALERT_BYTES, NotAnAlert, Parser, parse

FINDING = {
    "@timestamp": "2026-03-02T00:00:00.000Z",
    "event": {
        "original": "Failed password for Erika",
        "doc_id": "d1",
        "category": ["authentication"],
        "outcome": "failure",
    },
    "source": {"ip": "203.0.113.4"},
    "user": {"name": "Erika"},
    "wazuh": {
        "agent": {"id": "007", "name": "ehr-1"},
        "integration": {"name": "sshd", "category": "security"},
        "cluster": {"node": "n1"},
        "rule": {
            "id": "3f2a",
            "title": "SSH failure",
            "level": "high",
            "mitre": {"tactic": {"id": ["TA0006"], "name": ["Credential Access"]}, "technique": {"id": ["T1110"]}},
        },
    },
}


def parsed(body, agent=WEB):
    return parse(raised(body, agent, T0))


@pytest.mark.parametrize(
    ("body", "source", "destination", "account", "facts"),
    [
        (alerts.ssh_logon("ann", "10.1.1.1:2200"), "10.1.1.1", "", "ann", {"system_account": True}),
        (alerts.ssh_brute_force("::ffff:10.1.1.2"), "10.1.1.2", "", "guest", {"system_account": False}),
        (alerts.sudo("ann", "/usr/bin/cat /x"), "", "", "ann", {"process": "cat", "folder": "system"}),
        (alerts.web_error("proxy.example.org"), "", "", "", {}),
        (alerts.windows_logon("ann", "10.1.1.3", 10), "10.1.1.3", "", "ann", {"logon_type": "10", "event_id": "4624"}),
        (
            alerts.file_dropped(r"C:\\Windows\\a.exe", r"C:\\Users\\ann\\AppData\\Local\\Temp\\b.dll"),
            "",
            "",
            "",
            {"process": "a.exe", "folder": "temporary", "extension": "dll"},
        ),
        (
            alerts.suricata("ET X", "10.1.1.4", "10.1.1.5", 1),
            "10.1.1.4",
            "10.1.1.5",
            "",
            {"ips_signature": "ET X", "ips_severity": "high"},
        ),
        (
            event(
                1, 3, "AWS", "aws", aws={"httpRequest": {"clientIp": "10.1.1.6"}, "userIdentity": {"userName": "ann"}}
            ),
            "10.1.1.6",
            "",
            "ann",
            {"system_account": True},
        ),
        (
            event(1, 3, "O365", "office365", office365={"ClientIP": "[2001:db8::1]:443", "UserId": "a@b"}),
            "2001:db8::1",
            "",
            "a@b",
            {},
        ),
        (alerts.file_changed("/etc/a.conf"), "", "", "", {"folder": "system", "extension": "conf"}),
        (alerts.vulnerability("CVE-2026-1"), "", "", "", {"posture": "CVE-2026-1"}),
        (
            event(1, 7, "SCA", "sca", sca={"check": {"title": "Ensure x", "result": "failed"}}),
            "",
            "",
            "",
            {"posture": "Ensure x"},
        ),
        (
            alerts.firewall("203.0.113.1", "10.2.2.2", "Evil.Shell", "detected"),
            "203.0.113.1",
            "10.2.2.2",
            "",
            {"endpoint": "10.2.2.2", "ips_signature": "Evil.Shell", "action": "detected"},
        ),
    ],
)
def test_entities_of_each_kind(body, source, destination, account, facts):
    alert = parsed(body)
    assert (alert.source, alert.destination, alert.account) == (source, destination, account)
    assert {name: getattr(alert.facts, name) for name in facts} == facts


@pytest.mark.parametrize(
    "stamp", ["2026-03-02T01:00:00.000+0100", "2026-03-02T00:00:00Z", "2026-03-01T18:30:00.000400-05:30"]
)
@pytest.mark.parametrize("key", ["timestamp", "@timestamp"])
def test_spellings_of_time(key, stamp):
    assert parse(json.dumps({key: stamp, "rule": {"id": 1}}).encode()).time == T0


def test_identity_tells_nodes_apart_and_not_a_hit_from_its_alert():
    fields = json.loads(raised(alerts.antivirus_update(), WEB, T0))
    hit = {"_id": "x", "_source": fields | {"rule": fields["rule"] | {"id": 52507}}}
    plain, indexed, elsewhere = (
        parse(json.dumps(form).encode()).identity for form in (fields, hit, fields | {"cluster": {"node": "w2"}})
    )
    assert plain == indexed != elsewhere


def test_syslog_devices_and_namesakes_are_different_hosts():
    agents = [
        Agent("000", "fw", "10.0.0.1"),
        Agent("000", "fw", "10.0.0.2"),
        Agent("001", "fw", ""),
        Agent("002", "fw", ""),
    ]
    assert len({parsed(alerts.antivirus_update(), agent).host.key for agent in agents}) == 4


def test_a_signature_drops_who_and_where_and_keeps_what():
    def signature(user, ip, threat="Emotet"):
        return parsed(event(1, 3, f"{threat} run by {user} from {ip}", "x", dstuser=user, threat=threat)).rule.signature

    assert signature("ann", "10.0.0.1") == signature("bob", "10.9.9.9") != signature("ann", "10.0.0.1", "Qakbot")
    assert (
        len({parsed(alerts.firewall("203.0.113.1", "10.2.2.2", name)).rule.signature for name in ("A.a", "B.b")}) == 2
    )


def test_a_wazuh_5_finding():
    alert = parse(json.dumps({"_id": "f1", "_source": FINDING}).encode())
    assert (alert.id, alert.node, alert.host.name, alert.source, alert.time) == ("f1", "n1", "ehr-1", "203.0.113.4", T0)
    assert (alert.rule.level, alert.rule.tactics, alert.rule.techniques) == (12, ("Credential Access",), ("T1110",))
    assert not alert.facts.system_account


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"rule": {"id"', "not JSON"),
        (b"[1]", "not a JSON object"),
        (b"{}", "no `rule`"),
        (b'{"rule": {"id": "1"}, "timestamp": "2026-03-02 00:00:00"}', "time zone"),
        (b"alertdate='2026 Mar 02'", "alert_format"),
        pytest.param(b'{"a":' * 50_000, "nested", id="nested"),
        pytest.param(b" " * (MAX_ALERT_BYTES + 1), "limit of 2 MB", id="long"),
    ],
)
def test_each_refusal_names_its_cause(line, cause):
    with pytest.raises(NotAnAlert, match=cause):
        parse(line)


def paths(value, path=()):
    for key, item in value.items():
        yield (*path, key)
        if isinstance(item, dict):
            yield from paths(item, (*path, key))


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
    | st.sampled_from(["0001-01-01T00:00:00Z", "9998-12-31T23:59:59Z", "²", "\0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)
BODIES = [
    alerts.sudo("a", "/bin/sh"),
    alerts.new_service("s", "c:\\\\s.exe"),
    alerts.suricata("s", "10.0.0.1", "10.0.0.2"),
    alerts.firewall("1.1.1.1", "10.0.0.2", "a"),
    alerts.file_changed("/a.b"),
    alerts.vulnerability("c"),
]


def test_any_one_field_missing_or_of_another_type_is_decided_or_rejected(tmp_path):
    site = Bench(tmp_path)
    cards = Cards(site.config, site.store, site.site)

    @settings(max_examples=1500)
    @given(st.data())
    def check(data):
        body = data.draw(st.sampled_from([*BODIES, FINDING]))
        parent = fields = json.loads(json.dumps(FINDING) if body is FINDING else raised(body, WEB, T0))
        *sections, key = data.draw(st.sampled_from(list(paths(fields))))
        for section in sections:
            parent = parent[section]
        parent[key] = data.draw(ANYTHING)
        if parent[key] is None:
            del parent[key]
        batch = site.pipeline.process([json.dumps(fields).encode()])
        assert len(batch.decisions) + batch.duplicates == 1 or key in ("timestamp", "@timestamp", "rule", "wazuh")
        assert not batch.model_error
        for incident in batch.incidents:
            assert cards.draw(site.store.incidents.get(incident.id)).title

    check()


@given(st.binary(max_size=200), st.integers(0, 400))
def test_damaged_bytes_are_an_alert_or_a_refusal(junk, place):
    line = raised(alerts.sudo("ann", "/bin/sh"), WEB, T0)
    try:
        assert parse(line[:place] + junk + line[place:]).host.key
    except NotAnAlert as cause:
        assert "ann" not in str(cause)


def finding(integration, **fields):
    agent = {"id": "007", "name": "ehr-1", "host": {"ip": ["127.0.0.1", "fd00::5", "10.0.0.5"]}}
    wazuh = FINDING["wazuh"] | {"integration": {"name": integration}, "agent": agent}
    return parse(json.dumps({"@timestamp": FINDING["@timestamp"], "wazuh": wazuh} | fields).encode())


def test_wazuh_5_findings_keep_their_meaning():
    assert finding("wazuh-vd", vulnerability={"id": "CVE-2026-1"}).facts.posture == "CVE-2026-1"
    assert finding("wazuh-sca", check={"name": "Ensure x"}).facts.posture == "Ensure x"
    assert not finding("sshd", vulnerability={"id": "CVE-2026-1"}).facts.posture
    changed = finding("wazuh-fim", file={"path": "/etc/sudoers"}, event={"action": "modified"})
    assert "syscheck" in changed.rule.groups
    assert (changed.event.object, changed.event.action, changed.host.address) == (
        "/etc/sudoers",
        "modified",
        "10.0.0.5",
    )
    assert changed.finding
    assert not parsed(alerts.antivirus_update()).finding


def test_tags_are_trimmed_and_not_repeated():
    body = event(1, 3, "x", "a", ["Execution", "Execution"], ["T1059", "T1059"])
    body["rule"]["groups"] = ["windows", " WEF", "windows"]
    rule = parsed(body).rule
    assert (rule.groups, rule.tactics, rule.techniques) == (("windows", "WEF"), ("Execution",), ("T1059",))


@pytest.mark.parametrize(
    ("value", "read"),
    [
        (rb'"a\ud800b"', "a\ufffdb"),
        (rb'"\udc00\ud83d\ude00\\ud800"', "\ufffd\U0001f600\\ud800"),
        (b'"a\x01\tb\xff"', "a\x01\tb\ufffd"),
        (rb'"C:\Users"', r"C:\Users"),
        (b"1e999", "1e999"),
        (b"NaN", "NaN"),
        (b"9" * 5000, "9" * 5000),
    ],
    ids=range(7),
)
def test_what_a_strict_decoder_refuses_is_still_read(value, read):
    assert parse(raised(event(1, 13, "x", "a", odd="?"), WEB, T0).replace(b'"?"', value)).fields["data"]["odd"] == read


def test_a_deeply_nested_value_does_not_cost_the_alert():
    line = raised(event(1, 13, "x", "a", odd="?", srcip="10.0.0.1"), WEB, T0)
    assert parse(line.replace(b'"?"', b"[" * 100_000 + b"]" * 100_000)).source == "10.0.0.1"


@pytest.mark.parametrize(("year", "read"), [("0000", 1970), ("0002", 1970), ("9998", 2100), ("9999", 2100)])
def test_an_absurd_year_becomes_one_that_can_be_printed(year, read):
    alert = parse(json.dumps({"timestamp": f"{year}-01-01T00:00:00.000+1400", "rule": {"id": 1}}).encode())
    assert datetime.fromtimestamp(alert.time, timezone.utc).year == read


def test_one_long_key_is_not_copied_for_each_of_its_children():
    line = raised(event(1, 3, "x", "a", **{"k" * 20_000: {f"c{n}": "v" for n in range(5000)}}), WEB, T0)
    tracemalloc.start()
    count = len(list(leaves(parse(line).fields["data"])))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 5000
    assert peak < 10_000_000


def test_what_the_parser_remembers_is_bounded():
    parser = Parser()
    tracemalloc.start()
    for n in range(150):
        parser.parse(raised(event(1, 3, "x", "a", **{f"{n}{'k' * 100_000}": "v"}), WEB, T0))
        parser.parse(raised(event(1, 3, "x", "a", user=f"{n}{'u' * 100_000}"), WEB, T0))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 12_000_000
