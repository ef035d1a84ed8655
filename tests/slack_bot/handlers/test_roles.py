import pytest

from slack_bot.client import Slack
from slack_bot.handlers.roles import Roles
from tests.slack_stand_in import BOT_TOKEN, CHANNEL
from tests.support import Clock
from triage.config import settings as config
from triage.incidents.actions import Refusal

CARD = {"channel": CHANNEL, "text": "-", "blocks": [{"type": "button", "action_id": "take", "text": {"text": "Take"}}]}


@pytest.fixture
def door(slack):
    """Makes each request to the stand-in return whether it was admitted."""

    def make(lead=False, **settings):
        roles = Roles(config.Slack(CHANNEL, **settings), Slack(BOT_TOKEN, slack.url), clock := Clock())

        def admit(request):
            try:
                roles.check(request, lead)
            except Refusal:
                return False
            return True

        slack.deliver = admit
        return clock

    return make


def test_by_default_only_members_of_our_channels_are_admitted(slack, door):
    clock = door(routes=(config.Route("C2", {}),))
    slack.members = {CHANNEL: [f"U{number}" for number in range(450)], "C2": ["UPACS"]}
    assert [slack.command("search x", user) for user in ("U99", "UPACS", "UNURSE")] == [True, True, False]
    assert [slack.open_home(user) for user in ("U99", "UNURSE")] == [True, False]
    slack.members["C2"] = []
    clock.now += 61
    assert not slack.command("search x", "UPACS")


def test_an_app_without_the_scopes_answers_only_inside_our_channels(slack, door):
    door()
    slack.scopes = "chat:write,commands"
    assert slack.click(CARD, "Take")
    assert slack.command("status", channel=CHANNEL)
    assert not slack.command("status")


def test_an_outsider_in_a_shared_channel_stays_out(slack, door):
    door()
    assert not slack.click(CARD, "Take", "UVENDOR", team="TVENDOR")
    assert not slack.command("status", "UVENDOR", team="TVENDOR", channel=CHANNEL)


def test_listed_people_are_admitted_whatever_their_home_team(slack, door):
    slack.groups["SSOC"] = ["UNIGHT"]
    people = {"analysts": ("UDAY", "SSOC"), "leads": ("ULEAD",)}
    door(**people)
    users = ("UDAY", "UNIGHT", "ULEAD", "UOTHER")
    assert [slack.click(CARD, "Take", user, team="TGRID") for user in users] == [True, True, True, False]
    assert not slack.click(CARD, "Take", "UOTHER")
    door(lead=True, **people)
    assert [slack.click(CARD, "Take", user, team="TGRID") for user in users] == [False, False, True, False]


@pytest.mark.parametrize(
    ("method", "people"), [("usergroups.users.list", {"analysts": ("SSOC",)}), ("conversations.members", {})]
)
def test_a_failed_lookup_keeps_the_members_that_slack_last_named_for_a_day(slack, door, method, people):
    slack.groups["SSOC"] = slack.members[CHANNEL] = ["UNIGHT"]
    clock = door(**people)
    assert slack.command("open", "UNIGHT")
    slack.always[method] = 503
    clock.now += 61
    assert [slack.command("open", user) for user in ("UNIGHT", "UNIGHT", "UNURSE")] == [True, True, False]
    assert sum(called == method for called, _ in slack.calls) == 2
    clock.now += 24 * 3600
    assert not slack.command("open", "UNIGHT")


def test_being_in_the_channel_does_not_count_as_being_named(slack):
    slack.groups["SSOC"] = ["UNIGHT"]
    roles = Roles(config.Slack(CHANNEL, leads=("SSOC",)), Slack(BOT_TOKEN, slack.url))
    assert [roles.is_named(user) for user in ("UNIGHT", "UANALYST")] == [True, False]
