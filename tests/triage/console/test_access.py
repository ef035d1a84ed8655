import re
import sqlite3
import time

import pytest

from tests.slack_stand_in import ANALYST, LEAD, buttons_of, text_of
from tests.support import pc
from tests.triage.console.consoles import (
    MIMIKATZ,
    PATIENT,
    Client,
    audited,
    link_for,
    named_desk,
    parts_of,
    started,
)
from triage.console.app import create_app
from triage.console.parts import Parts
from triage.store.sign_ins import CONSOLE_URL


def routes(app):
    """Each route's method and a path that fits it."""
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("static", "sign_in"):
            yield "POST" if "POST" in rule.methods else "GET", re.sub("<[^>]*>", "1", rule.rule)


def test_every_page_needs_a_sign_in_every_form_its_token_and_tuning_a_lead(site):
    site.one(started(MIMIKATZ), pc(1), time.time())
    analyst = Client(site)
    lead, stranger = Client(site, LEAD, analyst.app), analyst.app.test_client()
    own, others = analyst.fields("/incidents/1") | {"kind": "threat"}, lead.fields("/incidents/1")
    found = list(routes(analyst.app))
    assert len(found) > 20
    for method, path in found:
        answer = stranger.open(path, method=method, data=own)
        assert (answer.status_code, answer.headers["Cache-Control"]) == (403, "no-store"), path
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")
        if path.startswith("/tuning"):
            assert analyst.http.open(path, method=method, data=own).status_code == 403, path
        if method == "POST":
            for token, site_of_form in (("", "same-origin"), (own["form_token"], "same-origin"), (None, "same-site")):
                form = own | {"form_token": others["form_token"] if token is None else token}
                assert lead.http.post(path, data=form, headers={"Sec-Fetch-Site": site_of_form}).status_code == 403
    assert not site.store.actions.count()


def test_a_head_request_or_a_preview_does_not_spend_a_link(site):
    browser, link = create_app(parts_of(site)).test_client(), link_for(site, page="/review")
    for answer in (
        browser.head(link),
        browser.get(link, headers={"User-Agent": "Slackbot-LinkExpanding 1.0"}),
        browser.get(link, headers={"Sec-Purpose": "prefetch"}),
    ):
        assert "Set-Cookie" not in answer.headers
    answer = browser.get(link)
    assert answer.location == "/review"
    assert "HttpOnly" in answer.headers["Set-Cookie"] and "SameSite=Lax" in answer.headers["Set-Cookie"]
    dump = "\n".join(site.store.connection.iterdump())
    assert browser.get_cookie("triage-80").value not in dump and link.rpartition("/")[2] not in dump


def test_a_link_is_no_session(site):
    browser = create_app(parts_of(site)).test_client()
    browser.set_cookie("triage-80", link_for(site).rpartition("/")[2])
    assert browser.get("/").status_code == 403


def test_a_sign_in_ends_with_its_time_with_signing_out_and_with_the_role(tmp_path, slack, monkeypatch):
    slack.groups["SOC"] = [ANALYST]
    site = named_desk(tmp_path, slack, slack={"analysts": ["SOC"]}, console={"sign_in_hours": 2})
    leaving, waiting, removed = (Client(site) for _ in range(3))
    secret = leaving.http.get_cookie("triage-80").value
    leaving.post("/sign-out", "/", status=403)
    leaving.http.set_cookie("triage-80", secret)
    leaving.get("/", 403)

    unspent, slack.groups["SOC"] = link_for(site), []
    later = create_app(parts_of(site)).test_client()
    later.set_cookie("triage-80", removed.http.get_cookie("triage-80").value)
    assert "no longer named" in later.get("/").text
    assert later.get(unspent).status_code == 403
    removed.get("/", 403)

    waiting.get("/")
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 7201)
    waiting.get("/", 403)


def test_a_console_without_slack_admits_only_the_shell(site):
    app = create_app(Parts(site.config, site.store, site.site, parts_of(site).secrets))
    assert app.test_client().get(link_for(site, LEAD)).status_code == 403
    Client(site, "", app).get("/tuning")


def test_each_view_of_an_alert_is_audited_without_its_text(site):
    site.one(started(f"{MIMIKATZ} {PATIENT}"), pc(1), time.time())
    analyst = Client(site)
    paths = ["/incidents/1", "/alerts/1", f"/search?q={PATIENT}", "/host?key=101/pc-1", "/account?name=anna"]
    assert all(PATIENT in analyst.get(path) for path in paths)
    assert PATIENT not in analyst.get("/")
    analyst.get("/search?q=nobody")
    seen = [(entry.who, entry.detail["page"], entry.detail["alerts"]) for entry in audited(site, "viewed")]
    who = f"analyst ({ANALYST})"
    assert seen == [*((who, path.partition("?")[0], [1]) for path in paths), (who, "/search", [])]
    assert PATIENT not in str(list(site.store.audit.entries()))


def test_a_page_is_not_sent_if_its_view_cannot_be_audited(site, monkeypatch):
    site.one(started(f"{MIMIKATZ} {PATIENT}"), pc(1), time.time())
    analyst = Client(site)

    def full(*_, **__):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(site.store.audit, "record", full)
    assert PATIENT not in analyst.get("/alerts/1", 503)


@pytest.mark.parametrize("ask", [lambda site: site.press("Evidence"), lambda site: site.ask("console")])
def test_slack_gives_a_link_only_to_those_who_are_named(tmp_path, slack, ask):
    site = named_desk(tmp_path, slack, slack={})
    site.one(started(MIMIKATZ), pc(1), time.time())
    CONSOLE_URL.write(site.store, "http://127.0.0.1:9465")
    ask(site)
    assert "Only people who are named" in text_of(slack.whispers[-1])
    assert "sign-in" not in slack.everything


def test_evidence_says_how_to_reach_the_console(tmp_path, slack):
    site = named_desk(tmp_path / "a", slack)
    assert "is not running" in text_of(site.ask("console"))
    CONSOLE_URL.write(site.store, "http://127.0.0.1:9465")
    assert all(part in text_of(site.ask("console")) for part in ("ssh -L 9465:127.0.0.1:9465", "console: {address"))

    site = named_desk(tmp_path / "b", slack, console={"address": "wazuh.example.org"})
    CONSOLE_URL.write(site.store, "https://wazuh.example.org:9465")
    assert "ssh" not in text_of(answer := site.ask("console"))
    assert buttons_of(answer)[0]["url"].startswith("https://wazuh.example.org:9465/sign-in/")
    assert not [post for post in slack.posts if "sign-in" in str(post)]
