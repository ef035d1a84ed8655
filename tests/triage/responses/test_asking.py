import pytest
import yaml

from tests.desk import ON_CALL, OTHER
from tests.slack_stand_in import ANALYST, buttons_of, menu_of, text_of, walk
from tests.support import ROOT
from tests.triage.console.consoles import Client
from tests.triage.responses.responding import PACS, attack, attack_by
from triage.config.responses import Ask
from triage.incidents.life_cycle import status_of
from triage.records import Priority
from triage.responses.asking import CAN_ASK, contact_of
from triage.scenarios import alerts

JDOE = "UJDOE"


@pytest.fixture
def desk(site, slack):
    manifest = yaml.safe_load((ROOT / "slack_bot/manifest.yaml").read_text())
    slack.scopes = ",".join(manifest["oauth_config"]["scopes"]["bot"])
    slack.messages_tab = manifest["features"]["app_home"]["messages_tab_enabled"]
    slack.addresses = {"jdoe@example.org": JDOE, "keeper@example.org": "UKEEPER"}
    made = site([], ask={"mail_domain": "example.org"})
    CAN_ASK.write(made.store, 1)
    return made


def chosen_in(form):
    return next(part.get("initial_user") for part in walk(form) if part.get("type") == "users_select")


def asked(desk, member=JDOE):
    """The direct message."""
    desk.slack.submit(desk.confirmation(desk.opened(attack_by("jdoe")), "Ask jdoe"), member=member)
    return desk.slack.direct_messages(member)[0]


def is_open(desk):
    return status_of(desk.store.incidents.get(1).round, desk.store.actions.about(1), desk.clock()).state.is_open


@pytest.mark.parametrize(
    ("account", "contact"),
    [
        ("jdoe", "jdoe@example.org"),
        ("HOSPITAL\\jdoe", "jdoe@example.org"),
        ("j.doe@other.example", "j.doe@other.example"),
        ("HOSPITAL\\Adm-JDoe", JDOE),
        ("PC007$", ""),
        ("", ""),
    ],
)
def test_an_account_is_matched_by_the_table_or_its_mail_address(account, contact):
    assert contact_of(account, Ask({"adm_jdoe": JDOE}, "example.org")) == contact


def test_the_analyst_sees_who_is_asked_what_and_the_person_is_asked_once(desk, slack):
    body = alerts.sudo("jdoe", "/usr/bin/mimikatz sekurlsa::logonpasswords /home/Zorvek_Ottilie.dmp")
    form = desk.confirmation(desk.opened(body), "Ask jdoe")
    assert chosen_in(form) == JDOE
    assert not slack.direct_messages(JDOE)
    slack.submit(form)
    slack.submit(form)
    slack.submit(desk.confirmation(1, "Ask jdoe"))
    (message,) = slack.direct_messages(JDOE)
    title, statement = text_of({"blocks": message["blocks"]}).splitlines()[:2]
    assert (title, statement in text_of(form)) == ("Was this you?", True)
    assert all(part in statement for part in ("jdoe", "web-1", "UTC"))
    assert [button["text"]["text"] for button in buttons_of(message)] == ["Yes", "No", "Not sure"]
    assert "analyst asked Jdoe" in text_of(desk.shown())
    assert "Zorvek" not in slack.everything


def test_without_an_account_the_owner_of_the_asset_is_proposed(desk, slack):
    form = desk.confirmation(desk.opened(attack(), PACS), "Ask somebody")
    assert chosen_in(form) == "UKEEPER"
    slack.submit(form)
    assert "Did you expect this?" in text_of(slack.direct_messages("UKEEPER")[0])


def test_no_reopens_the_incident_makes_it_urgent_and_calls_the_on_call(desk, slack):
    message = asked(desk)
    desk.judge(1, "false_alarm")
    incident = desk.store.incidents.get(1)
    incident.priority = Priority.SCORED
    desk.store.incidents.save([incident], desk.clock())
    desk.deliver()
    assert not (is_open(desk) or desk.store.incidents.get(1).is_urgent)
    before = len(slack.posts)
    slack.click(message, "No", JDOE)
    slack.click(message, "No", JDOE)
    slack.click(message, "Yes", JDOE)
    assert "answered No" in text_of(desk.shown())
    (notice,) = slack.posts[before:]
    assert f"<@{ON_CALL}>" in text_of(notice)
    assert desk.store.incidents.get(1).is_urgent
    assert is_open(desk)
    assert not buttons_of(slack.direct_messages(JDOE)[0])
    assert [entry.detail.get("answer") for entry in desk.audit("asked", "answer")] == [None, "no"]


@pytest.mark.parametrize("answer", ["Yes", "Not sure"])
def test_any_other_answer_is_only_noted_and_can_become_no(desk, slack, answer):
    slack.click(asked(desk), answer, JDOE)
    assert f"answered {answer}" in text_of(desk.shown())
    assert is_open(desk)
    assert not desk.store.actions.about(1)
    assert f"<@{ON_CALL}>" not in text_of(slack.posts[-1])
    slack.click(slack.direct_messages(JDOE)[0], "Change it to No", JDOE)
    assert "answered No" in text_of(desk.shown())


def test_silence_is_noted_once_and_a_late_answer_still_counts(desk, slack):
    message = asked(desk)
    assert not desk.later(29 * 60)
    (notice,) = desk.later(31 * 60)
    assert all(part in text_of(notice) for part in ("has not answered", f"<@{ANALYST}>"))
    assert not desk.later(7200)
    slack.click(message, "Yes", JDOE)
    assert "answered Yes" in text_of(desk.shown())


def test_only_the_person_can_answer_and_gains_no_other_right(desk, slack):
    message = asked(desk)
    for user in (OTHER, ANALYST):
        slack.click(message, "Yes", user)
        assert "Only the person who was asked" in text_of(slack.whispers[-1])
    assert "Only analysts" in desk.confirmation(1, "Ask jdoe", JDOE)
    assert "has no answer yet" in text_of(desk.shown())


def test_an_app_from_the_older_manifest_offers_no_ask_or_says_what_is_missing(desk, slack):
    slack.messages_tab = False
    slack.submit(desk.confirmation(desk.opened(attack_by("jdoe")), "Ask jdoe"))
    assert "may not send direct messages yet" in text_of(slack.whispers[-1])
    assert "did not take the question" in text_of(desk.shown())
    CAN_ASK.write(desk.store, 0)
    assert not any(label.startswith("Ask") for label in menu_of(desk.shown(desk.opened(attack(), PACS))))


def test_the_console_shows_who_is_asked_and_asks_once(desk, slack):
    desk.opened(attack_by("jdoe"))
    analyst, page = Client(desk), "/incidents/1/ask"
    assert "Ask jdoe…" in analyst.read("/incidents/1")
    assert analyst.fields(page)["member"] == JDOE
    assert analyst.fields(f"{page}?who=keeper@example.org")["member"] == "UKEEPER"
    assert "<b>@example.org matches nobody" in analyst.read(page, who="<b>@example.org")
    assert "has changed, so nobody was asked" in analyst.post(page, status=400, seq="99")
    assert not slack.direct_messages(JDOE)
    for _ in range(2):
        assert "The question is sent" in analyst.post(page, form_id="a" * 16)
    (message,) = slack.direct_messages(JDOE)
    assert "Was this you?" in text_of(message)


def test_a_sign_in_from_the_shell_cannot_ask(desk):
    desk.opened(attack_by("jdoe"))
    operator = Client(desk, "")
    assert "Ask jdoe" not in operator.read("/incidents/1")
    operator.get("/incidents/1/ask", status=400)
