import pytest

from slack_bot.client import Slack, SlackError
from tests.slack_stand_in import ANALYST, BOT_TOKEN, CHANNEL, ODD_ANSWERS, buttons_of, text_of
from triage.messages import Button, Field, Form, Item, Message

FORM = Form(
    "edit", "Edit", f"{CHANNEL} 7", fields=(Field("why", "Why", "old"),), buttons=(Button("Test", "test", "7"),)
)


@pytest.fixture
def client(slack):
    """Each click on the stand-in returns its request."""
    slack.deliver = lambda request: request
    return Slack(BOT_TOKEN, slack.url)


def samples(buttons_each):
    buttons = [tuple(Button(f"B{b}", f"action{b}", str(n)) for b in range(buttons_each)) for n in range(3)]
    return Message("Samples", tuple(Item(f"Sample {n}", buttons[n]) for n in range(3)))


@pytest.mark.parametrize("buttons_each", [1, 2])
def test_two_quick_answers_each_remove_their_own_buttons(slack, client, buttons_each):
    _, ts = client.post(CHANNEL, samples(buttons_each))
    clicks = [slack.click(slack.posts[0], "B0", nth=n) for n in (0, 2)]
    assert all(client.remove_buttons(click, f"Answer {click.value}") for click in clicks)
    assert not client.remove_buttons(clicks[0], "Again")
    assert {button["value"] for button in buttons_of(slack.messages[ts])} == {"1"}
    assert all(text in text_of(slack.messages[ts]) for text in ("Sample 0", "Answer 0", "Sample 1", "Answer 2"))
    assert slack.messages[ts]["text"] == "Samples"


def test_a_private_reply_is_replaced_through_its_url(slack, client):
    client.reply(slack.command("search x"), samples(1), CHANNEL)
    click = slack.click(slack.whispers[0], "B0")
    assert (click.surface, client.remove_buttons(click, "Done")) == ("ephemeral", False)
    client.replace(click, Message("Done"))
    assert slack.replacements[0]["text"] == "Done"


def test_a_reply_url_that_fails_is_noticed_and_the_api_is_used_instead(slack, client):
    slack.always["respond"] = 404
    client.reply(slack.command("status", channel=CHANNEL), Message("Healthy"), CHANNEL)
    assert (slack.calls[-1][0], slack.whispers[0]["text"]) == ("chat.postEphemeral", "Healthy")
    with pytest.raises(SlackError, match="HTTP 404"):
        client.replace(slack.command("status"), Message("Healthy"))


def test_the_home_tab_and_a_reply_to_a_click_on_it(slack, client):
    visit = slack.open_home()
    assert (visit.kind, visit.user, slack.open_home(tab="messages")) == ("home", ANALYST, None)
    client.publish_home(visit.user, samples(1))
    click = slack.click(slack.homes[ANALYST], "B0", nth=1)
    assert (click.surface, click.channel, click.value) == ("home", "", "1")
    client.reply(click, Message("Taken"), CHANNEL)
    assert "Taken" in text_of(slack.views[0])
    client.reply(click, Message("Too late for a pop-up"), CHANNEL)
    assert slack.whispers[0]["channel"] == CHANNEL


def test_a_click_in_a_form_comes_with_its_answers_and_a_menu_with_its_choice(slack, client):
    form_id = client.open_form(slack.command("x").trigger, FORM)
    click = slack.click(slack.views[0], "Test", answers={"why": " new "})
    assert (click.surface, click.view, click.channel, click.answers) == ("form", form_id, CHANNEL, {"why": "new"})
    menu = {"text": "-", "blocks": [{"type": "users_select", "action_id": "assign"}]}
    assert slack.select(menu, "assign", "U7").value == "U7"


@pytest.mark.parametrize("answer", ODD_ANSWERS)
def test_an_odd_answer_is_an_outage(slack, client, answer):
    slack.refuse = lambda *_: answer
    calls = (
        lambda: client.open_form("t", FORM),
        lambda: client.group_members("S1"),
        lambda: client.post(CHANNEL, samples(1)),
    )
    for call in calls:
        with pytest.raises(SlackError) as raised:
            call()
        assert raised.value.trouble == "outage"


def test_a_direct_message_reaches_the_owner_of_a_mail_address_without_a_preview(slack, client):
    slack.scopes += ",im:write,users:read,users:read.email"
    slack.addresses["jane.li@example.org"] = "UJANE"
    assert client.user_with_address("nobody@example.org") == ""
    link = Message("A question", (Item("See https://intranet.example.org/a", typed=True),))
    client.post_direct(client.user_with_address("Jane.Li@example.org"), link)
    client.reply(slack.command("console"), link, CHANNEL)
    assert len(slack.direct_messages("UJANE")) == len(slack.whispers) == 1
    assert client.name_of("UJANE") == "Jane"
    assert not slack.unfurled
