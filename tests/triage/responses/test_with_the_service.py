"""The real service, with the real Slack client over its socket."""

import signal
import time

from tests.slack_stand_in import ANALYST, buttons_of, menu_of, text_of
from tests.support import WEB, cli, until
from tests.triage.responses.responding import BLOCK, attack
from tests.wazuh_api_stand_in import PASSWORD, report_of
from triage.config import load_config
from triage.responses.follow_up import follow_up
from triage.scenarios.alerts import raised
from triage.store.orders import Orders

LOGIN = "/security/user/authenticate"


def test_a_hanging_api_delays_no_card_and_a_kill_repeats_nothing(service, slack, api):
    def card(text=""):
        return until(lambda: [card for card in slack.cards if text in text_of(card)])[0]

    def confirmation():
        before = len(slack.views)
        slack.click(card(), "Block…")
        return until(lambda: [view for view in slack.views[before:] if buttons_of(view)])[0]

    slack.scopes += ",im:write,users:read,users:read.email"
    api.hanging.add(LOGIN)
    running = service(wazuh_api=api.settings, responses=[BLOCK], slack={"analysts": [ANALYST]}).start()
    running.hook(raised(attack(), WEB, time.time()))
    form = confirmation()
    assert api.requests == [("POST", LOGIN)]

    # The service is killed after the click, while it waits for the login.
    slack.click(form, "Send")
    until(lambda: len(api.requests) == 2)
    running.stop(signal.SIGKILL)
    api.release.set()
    running.start()
    views = len(slack.views)
    slack.click(form, "Send")
    until(lambda: len(slack.views) == views + 2)
    follow_up(load_config(running.config_file), running.store, time.time() + 61)
    assert "Ask somebody…" in menu_of(card("failed, because wazuh-triage was stopped"))
    assert (api.passed_on, len(Orders(running.store).of_incident(1))) == ([], 1)

    # A new confirmation goes through, and the shell knows of it.
    slack.click(confirmation(), "Send")
    _, request = until(lambda: api.passed_on)[0]
    running.hook(raised(report_of(request), WEB, time.time()))
    until(lambda: "agent groups default, web" in text_of(slack.details_of(card("started on the agent"))))
    assert "not sent again" in cli("respond", 1, "Block", "--yes", "--config", running.config_file)
    assert (len(api.passed_on), running.status()["suppressed"]) == (1, 1)
    assert PASSWORD not in running.output
