import base64
import hmac
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.desk import OTHER
from tests.receiver import Receiver
from tests.slack_stand_in import ANALYST, LEAD, menu_of, text_of
from tests.support import WEB, novel
from tests.triage.responses.responding import BLOCK, OUTSIDER, PACS, PC, attack, attack_by
from triage.config import load_secrets
from triage.incidents.actions import Actor, Refusal
from triage.responses import protection
from triage.responses.sending import Responder
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent
from triage.store.orders import Stage
from wazuh_integration.server_api import ServerApi


def responder(desk, **options):
    return Responder(desk.config, desk.store, desk.site, load_secrets(desk.config), **options)


def offered(desk, number):
    return [label for label in menu_of(desk.shown(number)) if label.rstrip("…") in ("Block", "Netsh", "Lock")]


def test_nothing_is_sent_before_the_confirmation_which_says_what_where_and_how_long(site, slack, api):
    desk = site()
    form = desk.confirmation(desk.opened())
    assert all(part in text_of(form) for part in ("firewall-drop600 on web-1 (agent 001)", OUTSIDER, "10 minutes"))
    assert not api.requests

    slack.click(form, "Send")
    ((agent, request),) = api.passed_on
    assert (agent, request["command"], request["alert"]["data"]) == ("001", "firewall-drop600", {"srcip": OUTSIDER})
    assert "sent, and not yet reported by the agent" in text_of(desk.shown())
    confirmed, sent = desk.audit("response")
    assert (confirmed.who, confirmed.what, sent.what) == (f"analyst ({ANALYST})", "response confirmed", "response sent")
    assert confirmed.detail.items() >= {"origin": OUTSIDER, "agent": "001", "request": request["alert"]["id"]}.items()


@pytest.mark.parametrize(
    ("body", "agent", "labels"),
    [
        (attack(), WEB, ["Block…"]),
        (attack(), PC, ["Netsh…"]),
        (attack("2001:db8::9"), Agent("020", "unlisted", ""), ["Block…"]),
        (attack(), Agent("000", "switch", "10.9.0.1"), []),
        (attack("-j ACCEPT"), WEB, []),
        (attack_by("jdoe"), WEB, ["Lock…"]),
    ],
)
def test_a_card_offers_only_what_fits_its_platform_and_roles(site, body, agent, labels):
    desk = site([BLOCK, {"name": "Netsh", "command": "netsh600"}, {"name": "Lock", "command": "disable-account0"}])
    responder(desk).refresh_agents()
    assert offered(desk, desk.opened(body, agent)) == labels


@pytest.mark.parametrize("account", ["root", "-l", "a;b", "$(id)", "../x"])
def test_an_account_that_is_no_plain_name_is_not_passed_on(site, account):
    desk = site([{"name": "Lock", "command": "disable-account0"}])
    assert not offered(desk, desk.opened(attack_by(account)))


def test_a_response_without_a_timeout_says_so(site, api):
    desk = site([{"name": "Lock", "command": "disable-account0"}])
    assert "no time limit" in text_of(desk.confirmation(desk.opened(attack_by("jdoe")), "Lock"))
    desk.send(name="Lock")
    assert api.passed_on[0][1]["alert"]["data"] == {"dstuser": "jdoe"}


def test_only_named_people_may_respond_and_a_core_asset_needs_a_lead(site, slack, api):
    desk = site()
    number = desk.opened(agent=PACS)
    assert "named in `slack.analysts`" in desk.confirmation(number, user=OTHER)
    assert "only a security lead" in desk.confirmation(number)
    form = desk.confirmation(number, user=LEAD)
    for user in (OTHER, ANALYST):
        slack.click(form, "Send", user)
    assert not api.passed_on
    assert len(desk.audit("refused", "response refused")) == 4
    slack.click(form, "Send", LEAD)
    assert [agent for agent, _ in api.passed_on] == [PACS.id]


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("127.0.0.2", "loopback"),
        ("224.0.0.251", "multicast"),
        ("10.0.0.53", "`never_block`"),
        ("10.0.0.2", "the Wazuh manager"),
        ("10.0.0.3", "the Wazuh manager"),
        ("10.20.0.7", "the core asset PACS"),
        ("10.20.0.8", "the core asset PACS"),
        (WEB.ip, "web-1 itself"),
    ],
)
def test_a_protected_address_is_never_blocked(site, api, monkeypatch, source, why):
    monkeypatch.setattr(protection, "_can_bind", lambda _, ip: ip == "10.0.0.3")
    api.add(Agent("000", "manager", "10.0.0.2"))
    desk = site(never_block=["10.0.0.48/29"])
    # The inventory knows both PACS servers by name. Wazuh's API has the address of one, and an alert that of the other.
    desk.opened(novel(9), Agent("008", "pacs-2", "10.20.0.8"))
    number = desk.opened(attack(source))
    assert why in desk.respond(number, "Block", "--yes", fails=True)
    assert why in desk.confirmation(number, user=LEAD)
    assert ("PUT", "/active-response") not in api.requests
    assert len(desk.audit("refused", "response refused")) == 2


def test_a_double_click_and_a_second_analyst_send_it_once(site, slack, api):
    desk = site()
    number = desk.opened()
    mine, theirs = desk.confirmation(number), desk.confirmation(number, user=LEAD)
    with ThreadPoolExecutor(4) as hands:
        list(hands.map(slack.click, [mine, mine, mine, theirs], ["Send"] * 4, [ANALYST] * 3 + [LEAD]))
    assert len(api.passed_on) == 1
    assert "The same was confirmed before" in text_of(desk.confirmation(number))
    desk.send(label="Send again")
    slack.click(mine, "Send")
    assert len(api.passed_on) == 2


def test_a_confirmation_is_void_once_the_response_has_been_changed(site, slack, api):
    desk = site()
    form = desk.confirmation(desk.opened())
    site([BLOCK | {"command": "!firewall-drop"}])
    slack.click(form, "Send")
    assert "no longer offered as it was shown" in text_of(slack.views[-1])
    assert not api.passed_on


def test_with_several_origins_the_analyst_chooses(site, slack, api):
    desk = site()
    number = desk.opened()
    assert desk.opened(attack("198.51.100.7", 2)) == number
    slack.submit(desk.confirmation(number), plan="Block: 198.51.100.7 on web-1")
    assert not api.passed_on
    slack.click(slack.views[-1], "Send")
    desk.respond(number, "Block", "--yes", "--value", OUTSIDER)
    assert [request["alert"]["data"]["srcip"] for _, request in api.passed_on] == ["198.51.100.7", OUTSIDER]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (lambda api: api.agents.pop("001"), "failed, because Wazuh has no such agent"),
        (lambda api: api.add(WEB, status="disconnected"), "failed, because the agent is not connected"),
        (lambda api: api.switched_off.add("001"), "failed, because active response is switched off"),
        (lambda api: api.commands.clear(), "failed, because Wazuh does not know the command"),
        (lambda api: api.forbidden.add("001"), "failed, because the API account lacks the right"),
        (lambda api: api.failures.append(400), "failed, because Wazuh's API answered HTTP 400"),
        (lambda api: api.failures.append(429), "failed, because Wazuh's API has had too many requests"),
        (lambda api: api.failures.extend([401, 401]), "failed, because Wazuh's API answered HTTP 401"),
        (lambda api: setattr(api, "version", "5.0.0"), "failed, because Wazuh 5 has no API"),
        (lambda api: api.__exit__(), "failed, because Wazuh's API did not answer"),
        (lambda api: api.failures.append(500), "may or may not have been sent"),
        (lambda api: api.failures.append("html"), "may or may not have been sent"),
        (lambda api: api.failures.append("drop"), "may or may not have been sent"),
    ],
)
def test_the_card_names_each_failure_and_nothing_is_tried_again(site, api, fault, said):
    desk = site()
    desk.opened()
    fault(api)
    assert said in desk.send()
    requests = len(api.requests)
    desk.later(7200)
    assert said in text_of(desk.shown())
    assert (api.passed_on, len(api.requests)) == ([], requests)
    assert desk.audit("response")[-1].detail["cause"]


def test_an_expired_token_is_renewed_but_a_lost_answer_is_not_asked_for_again(site, api):
    desk = site()
    desk.opened()
    api.failures.extend(["expire", "pass on and drop"])
    assert "may or may not" in desk.send()
    assert len(api.passed_on) == 1


def test_after_a_kill_in_mid_request_it_is_in_doubt_and_not_repeated(site, slack, api, monkeypatch):
    desk = site()
    form = desk.confirmation(desk.opened())
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr(ServerApi, "respond", lambda *_: sys.exit())
        slack.click(form, "Send")
    slack.click(form, "Send")
    (notice,) = desk.later(61)
    assert "may or may not have been sent" in text_of(notice)
    assert not api.passed_on


def test_one_that_was_held_up_is_not_sent_late(site, api):
    desk = site()
    incident = desk.store.incidents.get(desk.opened())
    # The clock moves on by an hour during the login.
    late = responder(desk, clock=lambda: time.time() + 3600 * len(api.requests))
    order = late.send(incident, late.offers(incident)[0].token, Actor(ANALYST, "anna", ""), is_lead=False)
    assert (order.stage, api.passed_on) == (Stage.FAILED, [])


@pytest.mark.parametrize("token", ["", "-", "{digest}-0", "{digest}-2", "{digest}-01", "x{digest}-1"])
def test_a_token_that_was_never_shown_is_refused(site, token):
    desk = site()
    incident, sender = desk.store.incidents.get(desk.opened()), responder(desk)
    digest = sender.offers(incident)[0].token.partition("-")[0]
    with pytest.raises(Refusal):
        sender.send(incident, token.format(digest=digest), Actor(LEAD, "lead", ""), is_lead=True)


def test_the_thread_shows_the_agent_as_wazuh_last_knew_it(site, slack, api):
    api.add(WEB, groups=["web"], status="disconnected", heard=1_772_409_600)
    api.most_in_a_page = 1
    desk = site()
    responder(desk).refresh_agents()
    line = "Ubuntu · in the agent groups default, web · disconnected · last contact Mon 2 Mar 00:00 UTC"
    assert line in text_of(slack.details_of(desk.shown(desk.opened())))
    assert "was not connected" in text_of(desk.confirmation())


@pytest.fixture
def edr(monkeypatch):
    monkeypatch.setenv("EDR_KEY", "a signing key")
    with Receiver() as receiver:
        receiver.settings = {"name": "Isolate", "url": receiver.url, "signing_key_env": "EDR_KEY", "target": "host"}
        yield receiver


def test_on_wazuh_5_only_the_signed_webhook_is_offered_and_it_works(site, api, edr):
    api.version = "5.0.0"
    desk = site([BLOCK, edr.settings | {"minutes": 90}])
    responder(desk).refresh_agents()
    assert not offered(desk, desk.opened())
    assert "accepted by its receiver, for 90 minutes" in desk.send(name="Isolate")
    ((headers, body),) = edr.requests
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    signature = base64.b64encode(hmac.digest(b"a signing key", signed, "sha256")).decode()
    assert headers["webhook-signature"] == f"v1,{signature}"
    wanted = {"target": "host", "host": {"name": "web-1", "address": WEB.ip, "agent": "001"}, "seconds": 5400}
    assert json.loads(body).items() >= wanted.items()
    assert not desk.later(7200)


@pytest.mark.parametrize(("status", "said"), [(403, "failed, because"), (502, "may or may not have been sent")])
def test_a_webhook_that_is_not_accepted(site, edr, status, said):
    desk = site([edr.settings])
    desk.opened()
    edr.failures.append(status)
    assert said in desk.send(name="Isolate")
    assert len(edr.requests) == 1


def test_a_sensor_is_not_acted_on_in_place_of_the_host_that_it_watched(site, edr):
    desk = site([{"name": "Lock", "command": "isolate600", "target": "host"}, edr.settings])
    cases = [
        (alerts.suricata("ET MALWARE Beacon", "10.30.0.99", OUTSIDER, 1), WEB, []),
        (alerts.suricata("ET TROJAN Check-in", PC.ip, "203.0.113.10", 1), PC, ["Lock: PC007", "Isolate: PC007"]),
        (
            alerts.firewall("203.0.113.11", "10.30.0.98", "Log4j"),
            Agent("000", "fw", "10.9.0.1"),
            ["Isolate: 10.30.0.98"],
        ),
    ]
    for body, agent, labels in cases:
        body["rule"]["level"] = 14
        incident = desk.store.incidents.get(desk.opened(body, agent))
        assert [plan.label for plan in responder(desk).offers(incident)] == labels


def test_the_manager_and_a_listed_host_are_not_isolated(site, edr):
    desk = site([edr.settings], never_block=[WEB.ip])
    assert "web-1 is in `never_block`" in desk.confirmation(desk.opened(), "Isolate", LEAD)
    number = desk.opened(alerts.event(100001, 14, "A rootkit was found", "attack"), Agent("000", "manager", ""))
    assert "is the Wazuh manager" in desk.confirmation(number, "Isolate", LEAD)


@pytest.mark.parametrize(
    ("behind_the_firewall", "why"), [(PACS.ip, "only a security lead"), ("10.0.0.2", "is the Wazuh manager")]
)
def test_a_host_that_is_named_by_its_address_alone_is_protected_too(site, api, edr, behind_the_firewall, why):
    api.add(Agent("000", "manager", "10.0.0.2"))
    desk = site([edr.settings])
    responder(desk).refresh_agents()
    body = alerts.firewall(OUTSIDER, behind_the_firewall, "Log4j")
    body["rule"]["level"] = 14
    number = desk.opened(body, Agent("000", "fw", "10.9.0.1"))
    assert why in desk.confirmation(number, "Isolate")


def test_a_listed_host_is_not_isolated_when_only_the_api_has_its_address(site, edr):
    desk = site([edr.settings], never_block=[WEB.ip])
    responder(desk).refresh_agents()
    assert "`never_block`" in desk.confirmation(desk.opened(agent=WEB._replace(ip="")), "Isolate", LEAD)
