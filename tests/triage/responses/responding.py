"""A site that can respond, with the stand-ins of Slack and of Wazuh's API."""

import time

from tests.desk import Desk
from tests.slack_stand_in import ANALYST, text_of
from tests.support import WEB, cli, novel
from triage.responses.follow_up import follow_up
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised

OUTSIDER = "203.0.113.9"
PC, PACS = Agent("002", "PC007", "10.30.0.7"), Agent("007", "pacs-1", "10.20.0.7")
INVENTORY = "name,match,core,owner\nPACS,pacs-*,yes,keeper@example.org\n"
BLOCK, BLOCK_ON_WINDOWS = {"name": "Block", "command": "firewall-drop600"}, {"name": "Netsh", "command": "netsh600"}


def attack(source=OUTSIDER, number=1):
    """It always calls for a person."""
    body = novel(number, 12)
    return body | {"data": body["data"] | {"srcip": source}}


def attack_by(account):
    return alerts.sudo(account, "/usr/bin/mimikatz sekurlsa::logonpasswords")


class Responding(Desk):
    def __init__(self, folder, slack, api, responses=(BLOCK, BLOCK_ON_WINDOWS), **settings):
        self.api = api
        defaults = {"wazuh_api": api.settings, "responses": list(responses), "assets": "assets.csv"}
        super().__init__(
            folder, slack, {"assets.csv": INVENTORY}, **defaults, slack={"analysts": [ANALYST]}, **settings
        )

    def opened(self, body=None, agent=WEB):
        """The number of the alert's incident."""
        return self.feed([raised(body or attack(), agent, time.time())])[0].incident

    def confirmation(self, number=1, name="Block", user=ANALYST):
        """The form, or the text of the refusal."""
        views = len(self.slack.views)
        self.slack.click(self.shown(number), f"{name}…", user)
        return self.slack.views[-1] if self.slack.views[views:] else text_of(self.slack.whispers[-1])

    def send(self, number=1, name="Block", user=ANALYST, label="Send"):
        """What the form says afterwards."""
        self.slack.click(self.confirmation(number, name, user), label, user)
        return text_of(self.slack.views[-1])

    def respond(self, *arguments, **options):
        return cli("respond", *arguments, "--config", self.config_file, **options)

    def later(self, seconds):
        """Returns the posts that the time has caused."""
        self.deliver()
        before = len(self.slack.posts)
        follow_up(self.config, self.store, time.time() + seconds)
        self.deliver()
        return self.slack.posts[before:]

    def audit(self, *starts):
        return [entry for entry in self.store.audit.entries() if entry.what.startswith(starts)]
