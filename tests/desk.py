"""A site whose clicks and commands are answered in the test's own thread, and incidents made to order."""

import time
from itertools import count

from msgspec import structs

from slack_bot.client import Slack
from slack_bot.delivery.reminders import remind
from slack_bot.handlers.dispatch import Handlers
from tests.slack_stand_in import ANALYST, BOT_TOKEN, CHANNEL, LEAD, text_of
from tests.support import T0, Bench, Clock
from triage.incidents.actions import Actor, act_on_incident
from triage.privacy.disclosure import RedactedAlert
from triage.records import Finding, Incident, Priority, Step, Strength
from triage.store.marks import CLICKS

OTHER, ON_CALL = "UOTHER", "UONCALL"
_clicks = count()


def made_incident(number, host="", first=T0, account="", source="", activity="", description="", **changes):
    """Of one step. It shares nothing with another incident unless an argument says so."""
    host, activity = host or f"host-{number}", activity or f"activity {number}"
    priority, seq = changes.pop("priority", Priority.SCORED), number * 10
    shown = RedactedAlert(
        id=f"1.{number}",
        time=first,
        node="",
        rule_id="100001",
        level=7,
        description=description or f"Something happened in {activity}",
        tactics=(),
        techniques=(),
        host=host,
        address=changes.pop("address", ""),
        source=source,
        destination="",
        account=account,
        details=(),
        kind="other",
    )
    step = Step(
        changes.pop("pattern", activity), f"{activity} {account}", host, seq, "high_score", 0.9, priority, shown
    )
    incident = Incident(number, first, first, count=1, last_seq=seq, round=seq, priority=priority, steps=[step])
    roles = {"accounts": [account] if account else [], "sources": [source] if source else []}
    return structs.replace(incident, **{"hosts": {host: host}, "host_count": 1, "routes": [""], **roles, **changes})


def finding(name, strength=Strength.SERIOUS, **more):
    return Finding(name, strength, **more)


def with_step(incident, *findings, **shown):
    """Adds an alert that is like the incident's first, but for these findings and what it shows."""
    first = incident.steps[0]
    incident.count, incident.last_seq = incident.count + 1, incident.last_seq + 1
    step = structs.replace(first, seq=incident.last_seq, findings=findings, shown=structs.replace(first.shown, **shown))
    incident.steps.append(step)
    incident.hosts[step.shown.host] = step.shown.host
    incident.host_count = len(incident.hosts)
    return incident


def act(store, number, kind, user="UANNA", text="", now=T0):
    actor = Actor(user, user[1:].lower(), f"desk {next(_clicks)}")
    act_on_incident(store, store.incidents.get(number), kind, actor, now, text)


def add_stage(store, number, now):
    """What the pipeline does to an incident that calls for attention again."""
    incident = store.incidents.get(number)
    incident.count, incident.last_seq = incident.count + 1, incident.last_seq + 1
    incident.round = incident.last_seq
    incident.steps.append(structs.replace(incident.steps[0], seq=incident.round, dedup_key=f"stage {incident.round}"))
    store.incidents.save([incident], now)


class Desk(Bench):
    """The handlers read the wall clock, so the site's clock starts there."""

    def __init__(self, folder, slack, /, files=None, **settings):
        roles = {"channel": CHANNEL, "api_url": slack.url, "leads": [LEAD], "on_call": [ON_CALL]}
        settings["slack"] = roles | settings.get("slack", {})
        self.slack, slack.clock = slack, Clock(time.time())
        super().__init__(folder, files, slack.clock, **settings)
        self.connect(slack)
        CLICKS.write(self.store, 1)
        slack.deliver = Handlers(self.config, self.store, self.site, Slack(BOT_TOKEN, slack.url), lambda: None).handle

    def post(self, *incidents):
        self.store.incidents.save(incidents, self.clock())
        self.store.outbox.queue_cards([(each.id, "", each.priority) for each in incidents], self.clock())
        self.deliver()

    def shown(self, number=1):
        """The card as it stands in Slack."""
        self.deliver()
        return self.slack.messages[self.store.incidents.card(number, "").ts]

    def press(self, label, number=1, user=ANALYST, **answers):
        """With answers, the form that the button opens is filled in. Returns the card's text afterwards."""
        self.slack.click(self.shown(number), label, user)
        if answers:
            self.slack.submit(self.slack.views[-1], user, **answers)
        return text_of(self.shown(number))

    def ask(self, command, user=ANALYST):
        self.slack.command(command, user)
        return self.slack.whispers[-1]

    def wait(self, seconds):
        """Returns the posts that the time has caused."""
        self.deliver()
        before = len(self.slack.posts)
        self.clock.now += seconds
        remind(self.config, self.store, self.clock())
        self.deliver()
        return self.slack.posts[before:]
