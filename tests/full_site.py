"""A site that has rows in every table of its state. All its alerts are synthetic."""

from tests.desk import Desk
from tests.rule_fixtures import DC, started
from tests.slack_stand_in import LEAD
from tests.support import WEB, novel, pc, serious, trifle
from triage.incidents.actions import Actor, Origin, act_on_alert
from triage.messages import Message
from triage.store.draws import Draws
from triage.store.sign_ins import SignIns, Visitor
from triage.webhooks.events import queue_events

HIDING = "- {id: scans, action: suppress, owner: it, reason: Known, expires: 2099-01-01, match: {host: web-1}}"


def full_site(folder, slack):
    """Incident 1 is a confirmed threat, 2 is expected activity, 3 is taken, 4 is unanswered and 5 is listed."""
    site = Desk(folder, slack, {"rules.yaml": HIDING}, rules="rules.yaml", webhooks=[{"url": "http://127.0.0.1:9/"}])
    store, now = site.store, site.clock()
    for body, agent in [(novel(1, 12), pc(1)), (started("cmd /c dir"), DC), (serious(3), pc(3)), (serious(4), pc(4))]:
        site.one(body, agent, now)
    listed = site.one(trifle(1), pc(5), now)
    store.tuning.add_earned([(listed.dedup_key, "", store.incidents.get(5).primary_step.shown)], now)
    site.press("Threat", 1)
    site.press("Expected activity", 2, reason="A nightly job")
    store.tuning.move(1, "proposed", "approved", now)
    site.ask("silence host pc-3 2h Patching", LEAD)
    site.deliver()
    queue_events(site.config, store, now)

    reviewed, unreviewed = (site.one(trifle(number), WEB, now) for number in (6, 7))
    Draws(store).add({reviewed.seq: 10, unreviewed.seq: 20})
    act_on_alert(store, reviewed, "threat", Actor("U1", "u1", "a sample"), now, Origin.SAMPLE)
    store.history.merge(now)
    site.feed([b"not an alert"])
    site.one(trifle(1), pc(5), now + 1)
    store.feeds.heard({"": "Wazuh"}, now, now)
    site.press("Take", 3)
    store.outbox.queue_message(Message("Still owed"), now)
    SignIns(store).start_session(Visitor("U1", "u1"), now, 60)
    store.write("INSERT INTO orders VALUES ('an order', 1, 'a block', 1, 'taken', '{}')")
    store.write("INSERT INTO questions VALUES ('a question', 1, 'no', '{}')")
    store.write("INSERT INTO agents VALUES ('101', '10.30.0.2', '{}')")
    store.write("INSERT INTO raw_words VALUES (1, 2, x'00')")
    return site


def rows_by_table(store):
    tables = store.run("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'").fetchall()
    return {name: store.run(f"SELECT * FROM {name}").fetchall() for (name,) in tables}
