"""Chromium against the real server."""

import re
import time
from contextlib import ExitStack

import pytest

from tests.browser import CHROMIUM, driven_browser
from tests.slack_stand_in import ANALYST, LEAD, buttons_of, text_of
from tests.support import cli, pc, trifle, warned, write_config
from tests.triage.console.consoles import (
    ENCODED,
    MIMIKATZ,
    PATIENT,
    SCRIPT,
    audited,
    link_for,
    named_desk,
    parts_of,
    started,
)
from triage.console.server import Server
from triage.incidents.life_cycle import State, status_of
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised
from triage.store.sign_ins import CONSOLE_URL

pytestmark = [pytest.mark.skipif(not CHROMIUM, reason="needs Chromium"), pytest.mark.xdist_group("browser")]


@pytest.fixture(scope="module")
def browser():
    with driven_browser() as chromium:
        yield chromium


@pytest.fixture
def serve():
    """Serves a site's console, and returns its address."""
    with ExitStack() as servers:

        def start(site):
            servers.enter_context(server := Server(parts_of(site), port=0))
            CONSOLE_URL.write(site.store, url := f"http://127.0.0.1:{server.port}")
            return url

        yield start


@pytest.fixture
def page(browser, serve):
    with browser.new_context() as context:
        yield context.new_page()


def closed(site):
    incidents = site.store.incidents.since()
    states = {each.id: status_of(each.round, site.store.actions.about(each.id), time.time()) for each in incidents}
    return {number for number, status in states.items() if status.state is State.CLOSED}


def test_from_evidence_on_a_card_to_the_decoded_command_and_a_verdict_on_the_card(site, slack, serve, page):
    site.one(started(ENCODED, "powershell.exe", parentImage="C:\\\\Office\\\\WINWORD.EXE"), pc(7), time.time())
    serve(site)
    slack.click(site.shown(), "Evidence")
    (button,) = buttons_of(slack.whispers[-1])
    page.goto(button["url"])

    assert page.url.endswith("/incidents/1")
    assert SCRIPT in page.locator("#findings .decoded").inner_text()
    assert page.locator("#processes li li").inner_text().startswith("powershell.exe")
    page.get_by_role("button", name="Threat").click()
    assert page.get_by_role("status").inner_text() == "Saved as Threat."
    assert "Threat, by analyst" in text_of(site.shown())
    assert not slack.unfurled
    assert PATIENT.split()[1] not in slack.everything


def test_a_warm_ups_noise_is_cleared_in_three_clicks_and_undone_by_keyboard_while_mimikatz_stays(
    tmp_path, slack, serve, page
):
    now = time.time() - 86400
    lines = [raised(warned(n), pc(n), now + 600 * n) for n in range(1, 41)]
    lines += [raised(trifle(n), pc(n), now) for n in (50, 51)]
    lines.insert(20, raised(started(MIMIKATZ, "mimikatz.exe"), pc(60), now + 12_000))
    cli("warm-up", "-", "--config", write_config(tmp_path), input=b"\n".join(lines))
    site = named_desk(tmp_path, slack)
    everything = {each.id: each for each in site.store.incidents.since()}
    (mimikatz,) = (each.id for each in everything.values() if "pc-60" in each.hosts.values())
    page.goto(link_for(site, url=serve(site)))

    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_label("Select all").click()
    page.get_by_role("button", name="False alarm").click()
    assert page.locator(".news").inner_text() == "42 incidents answered with False alarm."
    assert closed(site) == everything.keys() - {mimikatz}
    assert "mimikatz" in page.locator("#strong").inner_text().lower()

    with page.expect_navigation():
        page.keyboard.press("u")
    assert not closed(site)
    page.keyboard.type("jjxjxe")
    assert not closed(site)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.locator(".news").inner_text() == "2 incidents answered with Expected activity."
    assert len(closed(site)) == 2


def test_hostile_alert_text_stays_text_on_every_page(tmp_path, slack, serve, page):
    markup = "\"'></code></textarea><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
    hostile = f"{markup}\u202e javascript:alert(3) " + "W" * 300
    rule = "- {id: quiet, action: suppress, match: {group: chatter}, owner: o, reason: r, expires: 2099-01-01}"
    site, host = named_desk(tmp_path, slack, {"rules.yaml": rule}, rules="rules.yaml"), Agent("009", markup, "")
    attack = started(f"{MIMIKATZ} {hostile}", markup, markup, parentImage=hostile, parentCommandLine=hostile)
    attack["rule"]["description"] = hostile
    chatter = alerts.event(200001, 3, hostile, "chatter authentication_success", dstuser=markup, **{markup: hostile})
    bodies = [chatter, attack, alerts.event(200002, 12, hostile, "other", command=hostile)]
    hidden, opened, _ = site.feed(
        [raised(body, Agent(f"00{n // 2}9", *host[1:]), time.time()) for n, body in enumerate(bodies)]
    )
    site.store.tuning.add_earned([("key", "host", site.store.alerts.shown(hidden))], time.time())
    site.press("Add a note", opened.incident, note=hostile)
    url, complaints = serve(site), []
    page.on("dialog", lambda dialog: complaints.append(dialog.message))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: request.url.startswith(url) or complaints.append(request.url))
    page.goto(link_for(site, LEAD, f"/incidents/{opened.incident}", url))
    profiles = [page.locator(f"aside a[href^='/{kind}?']").first.get_attribute("href") for kind in ("host", "account")]
    page.goto(f"{url}/incidents/{opened.incident}/rule?reason={markup}")
    page.get_by_role("button", name="Propose").click(timeout=120_000)

    page.set_viewport_size({"width": 380, "height": 700})
    for path in [
        *("/", f"/incidents/{opened.incident}", f"/alerts/{hidden.seq}", *profiles, f"/search?q={markup}", "/review"),
        *("/tuning/hidden", "/tuning/routine", "/tuning/rules", "/tuning/rules/1", "/tuning/report"),
        f"/incidents/{opened.incident}/rule",
    ]:
        assert page.goto(url + path).ok, path
        page.wait_for_selector("[data-reload]", state="detached", timeout=120_000)
        text = page.locator("main").text_content()
        assert "onerror=alert(1)" in text and "\u202e" not in text, path
        assert not page.locator("main img, main script, a[href^=javascript]").count(), path
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, path
    assert not complaints


def test_the_policy_stops_a_script_that_got_into_a_page(site, serve, page):
    page.goto(link_for(site, url=serve(site)))
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate("document.body.insertAdjacentHTML('beforeend', '<img src=/x onerror=\"document.title=1\">'); 0")
    assert page.title().startswith("Incidents")


def test_a_used_an_expired_and_a_forged_link_sign_nobody_in(site, serve, page):
    url = serve(site)
    used = link_for(site, url=url)
    assert page.goto(used).ok
    page.context.clear_cookies()
    forged = re.sub(".$", lambda last: "AB"[last[0] == "A"], link_for(site, url=url))
    for link in (used, forged, link_for(site, url=url, now=time.time() - 601)):
        assert page.goto(link).status == 403
        assert "A link works once" in page.locator("main").inner_text()
        assert page.goto(url).status == 403
    assert len(audited(site, "signed in")) == 1


def test_an_analyst_is_kept_off_a_leads_pages(site, serve, page):
    url = serve(site)
    page.goto(link_for(site, ANALYST, url=url))
    assert page.locator("header nav a").all_inner_texts() == ["Incidents", "Review", "Search"]
    assert page.goto(f"{url}/tuning").status == 403
    assert "Only a security lead" in page.locator("main").inner_text()
    assert page.goto(link_for(site, LEAD, "/tuning", url)).ok
