from functools import cache

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.assets import Asset, Inventory
from rules.conditions import hash_of
from rules.match_index import MatchIndex
from rules.match_keys import Reading
from rules.matching import compile_match
from rules.suppression import RuleText, compile_rule
from tests.rule_fixtures import DC, added_to_domain_admins, enriched, started, suppress
from triage.scenarios import alerts
from wazuh_integration.alert import Host

ADDED = added_to_domain_admins("eve", by="helpdesk")
STARTED = started("cmd /c dir &gt; C:\\\\out.txt")
DENIED = alerts.firewall("203.0.113.5", "10.0.0.9")
DENIED["data"]["srccountry"] = "Austria"
RELAYED = alerts.ssh_logon("ann", "10.0.0.7") | {"predecoder": {"hostname": "web-7"}, "location": "/var/log/remote.log"}
CLOUD = alerts.event(
    80202,
    3,
    "AWS Cloudtrail: s3.amazonaws.com - DeleteBucket.",
    "amazon aws aws_cloudtrail",
    aws={
        "source": "cloudtrail",
        "eventName": "DeleteBucket",
        "recipientAccountId": "111122223333",
        "sourceIPAddress": "203.0.113.9",
        "userIdentity": {"type": "IAMUser", "userName": "ops", "accountId": "111122223333"},
    },
)
PASTED = alerts.event(100200, 5, "Backup of volume kx-archive ended", "custom", volume="kx-archive")


def covers(match, body, first_release=False, **more):
    rule = compile_rule(msgspec.convert(suppress(match, **more), RuleText), "key", first_release)
    return rule.match.holds(enriched(body))


@pytest.mark.parametrize(
    ("key", "fits", "differs", "body"),
    [
        ("actor", "HelpDesk", "eve", ADDED),
        ("account", "helpdesk", "Domain Admins", ADDED),
        ("object", "Domain Admins", "Domain Users", ADDED),
        ("object_kind", "group", "file", ADDED),
        ("member", "eve", "helpdesk", ADDED),
        ("action", "4728", "4729", ADDED),
        ("action", "deny", "allow", DENIED),
        ("action", "Delete*", "Get*", CLOUD),
        ("outcome", "blocked", "success", DENIED),
        ("origin", "203.0.113.0/24", "10.0.0.0/8", DENIED),
        ("inside", "no", "yes", DENIED),
        ("family", "firewall", "cloud", DENIED),
        ("command", r"cmd /c dir > C:\out.txt", "cmd /c dir", STARTED),
        ("command", r"*&gt; C:\\out.txt", "*whoami*", STARTED),
        ("command", {"hash": hash_of(r"CMD /c dir > C:\out.txt", "key")}, {"hash": hash_of("cmd", "key")}, STARTED),
        ("program", r"C:\Windows\*", r"C:\Users\*", STARTED),
        ("program", "cmd.exe", "net.exe", STARTED),
        ("country", "austria", "Australia", DENIED),
        ("host_kind", "tenant", "device", CLOUD),
        ("reporter", "dc-1", "web-7", RELAYED),
        ("host", "web-7", "dc-1", RELAYED),
    ],
)
def test_each_role(key, fits, differs, body):
    assert (covers({key: fits}, body), covers({key: differs}, body)) == (True, False)


def test_a_hash_is_of_no_use_without_the_sites_key_and_cannot_stand_where_that_would_hide_more():
    hashed = {"actor": {"hash": hash_of("helpdesk", "key")}}
    assert not any(compile_match(hashed, (), Reading.NARROW, key).holds(enriched(ADDED)) for key in ("", "other"))
    for arguments in ((hashed,), ({"rule_id": "1"}, [hashed], Reading.NARROW, "key")):
        with pytest.raises(ValueError, match="can only stand under"):
            compile_match(*arguments)


@pytest.mark.parametrize(
    ("match", "body", "hides"),
    [
        ({"account": r"HOSP\\mhuber"}, STARTED, True),
        ({"account": r"HOSP\mhuber"}, started("x", "OTHER\\\\mhuber"), False),
        ({"account": r"HOSP\*"}, started("x", "mhuber"), False),
        ({"account": "mhuber"}, STARTED, True),
        ({"host_id": "002/dc-1"}, CLOUD, True),
        ({"host_id": "002/dc-1"}, RELAYED, False),
        ({"signature": "Backup of volume kx-archive ended"}, PASTED, True),
        ({"signature": "Backup of volume kx-other ended"}, PASTED, False),
    ],
)
def test_old_spellings_in_the_rules_file_hide_no_more_than_they_did(match, body, hides):
    assert covers(match, body) == hides


@pytest.mark.parametrize(
    ("old", "body"),
    [
        ({"account": "Domain Admins"}, ADDED),
        ({"account": r"HOSP\\mhuber"}, STARTED),
        ({"host": "dc-1"}, RELAYED),
        ({"host_id": "002/dc-1"}, RELAYED),
        ({"signature": "*kx-archive*"}, PASTED),
    ],
)
def test_an_old_exception_or_forward_rule_keeps_in_sight_what_it_did(old, body):
    match = {"rule_id": body["rule"]["id"]}
    assert covers(match, body)
    assert not covers(match, body, **{"except": [old]})
    assert compile_match(old).holds(enriched(body))


@pytest.mark.parametrize(
    ("match", "body", "hides"),
    [
        # It hid anybody's addition.
        ({"account": "Domain Admins"}, ADDED, False),
        # It meant what was done to helpdesk.
        ({"account": "helpdesk"}, ADDED, False),
        ({"account": "mhuber"}, STARTED, False),
        ({"account": r"HOSP\\mhuber"}, STARTED, True),
        ({"account": "LocalSystem"}, alerts.windows(61138, 5, "New service", 7045, accountName="LocalSystem"), True),
        ({"action": "4728"}, ADDED, False),
        ({"host_id": "002/dc-1"}, RELAYED, True),
        ({"signature": "Backup of volume kx-archive ended"}, PASTED, True),
        ({"signature": {"is": "Backup of volume * ended"}}, PASTED, False),
    ],
)
def test_a_rule_that_the_first_release_drafted_hides_no_more_than_it_did(match, body, hides):
    assert covers(match, body, first_release=True) == hides


CONDITIONS = [
    *(("host", value) for value in ("dc-1", "dc-*", "*-7", "*b*", "x*", ["web-7", "dc-?"], {"regex": "^.c"})),
    *(("actor", value) for value in ("helpdesk", "*desk", r"HOSP\*", {"regex": "HUB|^ann$"}, {"regex": "."})),
    *(("command", value) for value in ("*>*", {"regex": "&gt;"}, {"regex": r"\\\\out"}, "cmd*txt", "*whoami*")),
    *(("origin", value) for value in ("203.0.113.0/24", "10.0.0.7", "10.0.0.0/8")),
    *(("subnet", "10.0.0.2"), ("level", ">=12"), ("group", "windows"), ("rule_id", "60159, 80202"), ("core", "no")),
    *(("member", {"hash": hash_of("eve", "key")}), ("family", "cloud"), ("data.aws.eventName", "delete*")),
]


@cache
def some_alerts():
    return [enriched(body) for body in (ADDED, STARTED, DENIED, RELAYED, CLOUD)]


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(CONDITIONS), max_size=2), min_size=30, max_size=60), st.booleans())
def test_the_index_misses_no_match(entries, stored_keys_first):
    matches = [compile_match(dict(conditions), (), Reading.NARROW, "key") for conditions in entries]
    index = MatchIndex(stored_keys_first)
    for number, match in enumerate(matches):
        index.add(match, number)
    index.remove(0)
    for alert in some_alerts():
        found = index.candidates(alert)
        assert 0 not in found
        assert {number for number, match in enumerate(matches) if number and match.holds(alert)} <= found


def test_the_index_leaves_few_of_many_rules_to_check():
    index = MatchIndex()
    for n in range(200):
        shapes = [{"host": f"dc-{n}-*"}, {"actor": f"user{n}"}, {"subnet": f"10.{n}.1.0/24"}, {"command": f"*job{n}.*"}]
        index.add(compile_match({"group": "windows"} | shapes[n % 4], (), Reading.NARROW), n)
    assert len(index.candidates(enriched(STARTED, DC))) < 10


def test_many_wildcard_assets_keep_their_order_and_meaning():
    patterns = [f"ward{n}-*" for n in range(50)] + ["*-pc?", "w[a-z]rd7*", "*", "label:*=lab", "ward7-[!p]*"]
    inventory = Inventory(Asset(pattern, (pattern,)) for pattern in patterns)
    found = inventory.of_host(Host("1", "Ward7-PC1.example.org", labels=(("role", "Lab"),)))
    assert [asset.name for asset in found] == ["ward7-*", "*-pc?", "w[a-z]rd7*", "*", "label:*=lab"]
