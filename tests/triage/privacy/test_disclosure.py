import re

import pytest

from slack_bot.blocks import message_payload
from tests.slack_stand_in import check_blocks, text_of, walk
from tests.support import T0, WEB
from triage.messages import Item, Message
from triage.privacy.disclosure import disclose
from triage.reports.html import render_report
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, event, raised
from wazuh_integration.parser import parse

URL = "/chart/Zenobia%20Quackenbush?mrn=7741920"


def test_what_an_analyst_needs_stays_and_an_admin_can_list_more():
    shown = disclose(
        parse(raised(event(1, 5, f"Web attack on {URL} from 10.0.0.9", "web", url=URL, srcip="10.0.0.9"), WEB, T0))
    )
    assert shown.description == "Web attack on [withheld] from 10.0.0.9"
    listed = disclose(parse(raised(alerts.web_error("10.0.0.9", "/index"), WEB, T0)), ["data.url"])
    assert ("data.url", "/index") in listed.details
    assert disclose(parse(raised(alerts.ssh_logon("ann", "10.0.0.9"), WEB, T0))).account == "ann"


HOSTILE = (
    "<!channel> @here <https://evil.example|ok> *b* `c` www.evil.com <script>alert(1)</script> &lt;!here&gt; "
    "\x1b[2J\u202e"
)


@pytest.mark.parametrize("text", [HOSTILE, HOSTILE * 40, "😀" * 3000, " "], ids=range(4))
def test_hostile_text_in_every_field_stays_text_and_fits(posting, slack, text):
    site = posting(dashboard_url="https://wazuh.example.org/?h={host}&r={rule_id}")
    for n in range(45):
        body = alerts.windows(
            n, 12, f"{'abc'[n % 3]} {text}", 1, "", [f"{n}{text}"], [text], serviceName=text, user=text, image=text
        )
        site.one(body | {"id": f"{n}{text}"}, Agent("001", text, ""), T0 + n)
    site.deliver()
    for message in [*slack.posts, *slack.updates, *slack.details]:
        assert not re.search(r"[<>\x1b\u202e]|://|@here|evil\.com", text_of(message))
        assert not re.search(r"[*`]|&(?!amp;)", message["text"])
        assert {part["type"] for part in walk(message["blocks"]) if isinstance(part.get("text"), str)} <= {
            "plain_text",
            "text",
        }
        assert all(
            re.fullmatch(r"https://wazuh.example.org/\?h=[\w%.-]*&r=\d+", part["url"])
            for part in walk(message)
            if "url" in part
        )
    assert "<script" not in render_report(site.config, site.store)
    check_blocks(message_payload(Message(text, (Item(text),) * 60), True)["blocks"])
