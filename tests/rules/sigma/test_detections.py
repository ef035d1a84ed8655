"""What each part of Sigma's language means."""

import base64
import json
import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sigma.backends.sqlite import sqliteBackend
from sigma.rule import SigmaRule

from rules.sigma import index
from rules.sigma.detections import Detections
from tests.rules.sigma.rule_files import PROCESSES, compiled_rule, is_match, process, titles
from tests.wazuh_integration.raw_alerts import line, windows
from wazuh_integration.parser import parse

LONG = r"C:\Program Files\A Vendor With A Long Name\A Product With A Long Name\tool.exe"
OWN = {"product": "wazuh-triage"}


def encoded(script):
    return base64.b64encode(script.encode("utf-16-le")).decode()


@pytest.mark.parametrize(
    ("modifiers", "value", "matching", "other"),
    [
        ("", "Net User", "NET USER", "net users"),
        ("", "n?t *er", "net \n user", "nt user"),
        ("", r"a\*b", "a*b", "axb"),
        ("", "?", "é", "ab"),
        ("", LONG, LONG.upper(), "D" + LONG[1:]),
        ("|contains", "ÄRZTE", "copy ärzte.xls", "copy arzte.xls"),
        ("|contains", '> "c:\\x', 'dir > "C:\\x"', "dir > C:\\x"),
        ("|startswith", r"\\\\server\a", r"\\server\a b", r" x \\server\a"),
        ("|endswith", r"\a.exe", r"C:\a.exe", r"C:\a.exe x"),
        ("|contains|all", ["one", "two"], "two one", "one one"),
        ("|contains|cased", "IeX", "a IeX b", "a iex b"),
        ("|contains|windash", " -f", "x \u2013f", "x +f"),
        ("|contains|all|windash", [" -f", " -g"], "x /f -g", "x /f -f"),
        ("|base64|contains", "abc", "x YWJj", "x abc"),
        ("|base64offset|contains", "secret", base64.b64encode(b"a secret!").decode(), "secret"),
        ("|wide|base64offset|contains", "ping", encoded("x ping y"), "ping"),
        ("|re", r"^a\d{2}\b", "a12 x", "A12 x"),
        ("|re|i", "^a.b$", "A-B", "A\nB"),
        ("|re|s", "^a.b$", "a\nb", "ab"),
        ("|re|m", "^b$", "a\nb\nc", "ab"),
        ("|re", "x.{200}y", "x" + "é" * 200 + "y", "x" + "é" * 100 + "y"),
        ("|cidr", ["10.0.0.0/8", "fe80::/10"], "::ffff:10.1.2.3", "11.0.0.1"),
        ("|cidr", "fe80::/10", "FE80::1", "no address"),
        ("|gt", "9", "10", "9"),
        ("|lte", "16", "0x10", "many"),
        ("|fieldref", "Image", r"c:\tools\TOOL.exe", r"C:\Tools\tool.exe x"),
        ("|fieldref|startswith", "Image", r"C:\Tools\tool.exe x", r"x C:\Tools\tool.exe"),
    ],
)
def test_each_modifier_matches_one_value_and_not_another(modifiers, value, matching, other):
    selection = {f"CommandLine{modifiers}": value}
    assert is_match(selection, process(matching))
    assert not is_match(selection, process(other))


@pytest.mark.parametrize(
    ("selection", "when_absent"),
    [
        ({"Company": None}, True),
        ({"Company|exists": "false"}, True),
        ({"Company|exists": "true"}, False),
        ({"Company": "*"}, False),
        ({"Company": "-"}, True),
        ({"Company": ""}, True),
    ],
)
def test_an_absent_field_is_null_and_equals_what_wazuh_drops(selection, when_absent):
    assert is_match(selection, process("x")) == when_absent
    assert is_match(selection, process("x", company="Acme")) != when_absent


def test_a_keyword_is_found_in_any_value():
    assert is_match([r"acme\lab"], process("x", company=r"the Acme\Lab company"))
    assert not is_match(["company"], process("x", company="Acme"))


def test_placeholders_stand_for_each_of_their_values():
    for selection in ({"CommandLine|expand": "run %tool%"}, {"CommandLine|re|expand": "^run %tool%$"}):
        rule = compiled_rule("tools", {"s": selection, "condition": "s"}, placeholders={"tool": ["one", "two"]})
        assert [bool(titles(Detections([rule]), f"run {word}")) for word in ("one", "two", "3")] == [True, True, False]


def test_a_command_is_matched_as_decoded_but_decoding_cannot_switch_a_rule_off():
    def rule(title, wanted, unless):
        selections = {"wanted": {"CommandLine|contains": wanted}, "unless": {"CommandLine|contains": unless}}
        return compiled_rule(title, selections | {"condition": "wanted and not unless"})

    detections = Detections([rule("inner", "Invoke-Thing", "never"), rule("outer", " -enc ", "approved")])
    assert titles(detections, f"powershell -enc {encoded('Invoke-Thing # approved')}") == ["inner", "outer"]


def test_text_in_an_alert_cannot_pass_for_the_start_or_end_of_a_field():
    for mark in "\0\1\2\3\n\xfe\xff":
        assert not is_match({"CommandLine": "safe"}, process(f"evil{mark}safe{mark}evil"))


def test_a_rule_on_the_roles_serves_every_vendor():
    rule = compiled_rule("roles", {"s": {"Command|contains": "frobnicate"}, "condition": "s"}, OWN)
    sudo = line("syslog sudo", {"srcuser": "ann", "command": "/bin/frobnicate now"}, decoder={"name": "sudo"})
    detections = Detections([rule])
    assert detections.matches(parse(sudo)) == detections.matches(parse(process("frobnicate now"))) == (rule.match,)
    assert detections.match({"Command": "frobnicate"}) == (rule.match,)
    assert not detections.match({"Object": "frobnicate"})


@pytest.mark.parametrize("odd", [None, 5, True, [], {}, [[["needle"]]], {"a": "needle"}, ["x"] * 5000 + ["needle"]])
def test_a_field_of_any_type_is_read(odd):
    alert = json.loads(process("x"))
    alert["data"]["win"]["eventdata"]["company"] = odd
    for selection in ({"Company|contains": "needle"}, ["needle"]):
        assert is_match(selection, json.dumps(alert).encode()) == ("needle" in str(odd))
    for section in ("eventdata", "system"):
        alert["data"]["win"][section] = odd
        assert not is_match({"Company": "needle"}, json.dumps(alert).encode())


def test_rules_for_other_event_ids_are_left_out_without_losing_any():
    detection = {"a": {"EventID": "4720"}, "b": {"TargetUserName": "eve"}}
    rules = [
        compiled_rule(condition, detection | {"condition": condition}, {"product": "windows", "service": "security"})
        for condition in ("a and b", "a or b", "b and not a")
    ]
    found = [Detections(rules).matches(parse(windows(event_id, targetUserName="eve"))) for event_id in (4720, 4726)]
    assert [[match.title for match in each] for each in found] == [["a and b", "a or b"], ["a or b", "b and not a"]]


def test_what_is_remembered_is_bounded_and_changes_no_result(monkeypatch):
    monkeypatch.setattr(index, "_REMEMBERED_CHARACTERS", 1000)
    rule = compiled_rule("even", {"s": {"F|re": "[02468]$"}, "condition": "s"})
    found = index.Index([rule], lambda field: lambda text: (text,))
    column = found.columns["F"]
    assert [bool(found.matches(column[str(number)])) for number in range(100)] == [True, False] * 50
    assert len(column) < 20


def test_the_digest_follows_the_rules():
    one, same, other = (
        Detections([compiled_rule("r", {"s": {"CommandLine": word}, "condition": "s"})]) for word in "aab"
    )
    assert one.digest == same.digest != other.digest


_TEXT = st.text("aAb", min_size=1, max_size=3)
_KEY = st.tuples(st.sampled_from(["One", "Two"]), st.sampled_from(["", "|contains", "|endswith", "|contains|all"]))
_SELECTION = st.dictionaries(
    _KEY.map("".join),
    st.lists(st.text("aAb*?", min_size=1, max_size=3), min_size=1, max_size=2),
    min_size=1,
    max_size=2,
) | st.just({"One": None})
_CONDITION = st.recursive(
    st.sampled_from(["s1", "s2", "s3", "1 of s*", "all of them"]),
    lambda inner: (
        st.builds("(not {})".format, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=150)
@given(
    st.tuples(_SELECTION, _SELECTION, _SELECTION),
    _CONDITION,
    st.lists(st.tuples(st.none() | _TEXT, st.none() | _TEXT), min_size=8, max_size=8),
)
def test_any_rule_matches_what_pysigmas_sqlite_back_end_finds(selections, condition, events):
    detection = dict(zip(("s1", "s2", "s3"), selections, strict=True)) | {"condition": condition}
    rule = SigmaRule.from_dict({"title": "r", "logsource": PROCESSES, "detection": detection})
    [query] = sqliteBackend(collate_nocase=True).convert_rule(rule)
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE logs (One, Two)")
    database.executemany("INSERT INTO logs VALUES (?, ?)", events)
    detections = Detections([compiled_rule("r", detection, OWN)])
    ours = [
        event
        for event in events
        if detections.match({name: text for name, text in zip(("One", "Two"), event, strict=True) if text})
    ]
    assert ours == database.execute(query.replace("<TABLE_NAME>", "logs")).fetchall()
