"""A site as release 0.3.0 stored it, from synthetic alerts. Never make the files in `format_9` anew.

`site.tar.xz` holds the config, its files and the state (format 9), which has rows in every table. `backup` is that
release's backup of the same site (format 2). The site ran for ten days. `next_day.jsonl` has alerts from two hours
after its end, each with the outcome that it should get.
"""

import json
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import yaml

from model.scorer import Scorer
from tests.support import Bench, Clock, cli
from tests.triage.second_release import PASSPHRASE
from triage.learning.registry import bundle_in_force
from triage.store.agents import Agents
from triage.store.orders import Orders, Stage
from triage.store.questions import Questions, Reply
from triage.upgrade import upgrade

FORMAT_9 = Path(__file__).with_name("format_9")
END = 1_798_797_096.0
PROMOTED = "6b4f82c84467"
# Incidents. The threat got a response, and the owner of its account was asked.
UNANSWERED, THREAT, CARD_OWED = 3, 32, 34


def unpack(folder):
    subprocess.run(["tar", "-xJf", FORMAT_9 / "site.tar.xz", "-C", folder], check=True)


def restore(folder):
    cli("restore", FORMAT_9 / "backup", "--config", folder / "config.yaml", env=PASSPHRASE)


@pytest.fixture(params=[unpack, restore])
def site(request, tmp_path):
    request.param(tmp_path)
    opened = Bench(tmp_path, clock=Clock(END + 7200), **yaml.safe_load((tmp_path / "config.yaml").read_text()))
    upgrade(opened.config, opened.store)
    opened.restart(Scorer(bundle_in_force(opened.config, opened.store), "cpu"))
    return opened


def test_the_state_and_its_backup_open_whole(site):
    store = site.store
    assert store.totals() == {"forwarded": 70, "suppressed": 55, "rejected": 1, "duplicates": 0, "pending": 3}
    assert {number for (number,) in store.run("SELECT incident FROM outbox")} == {CARD_OWED}
    assert sum(bool(decision.findings) for decision in store.alerts.from_seq(0)) == 125
    assert all(site.card(number) for number in range(1, CARD_OWED + 1))
    kinds = Counter(kind for (kind,) in store.run("SELECT kind FROM actions"))
    assert (kinds["threat"], kinds["expected"], kinds.total()) == (3, 1, 31)
    assert [(draft.rule.id, draft.state) for draft in store.tuning.drafts()] == [("slack-1", "approved")]
    assert [(order.response, order.stage) for order in Orders(store).of_incident(THREAT)] == [("Block", Stage.SENT)]
    assert [question.reply for question in Questions(store).of_incident(THREAT)] == [Reply.NO]
    assert Agents(store).get("001").address == "10.0.0.11"
    assert store.models.files(PROMOTED)
    assert len(list(store.audit.entries())) >= 49
    assert b"Everyday job" in (site.config.state / "spool/1.json").read_bytes()


def test_it_decides_its_next_day(site):
    rows = [json.loads(line) for line in (FORMAT_9 / "next_day.jsonl").read_text().splitlines()]
    decisions = site.feed(json.dumps(row["alert"]).encode() for row in rows)
    decided = dict(zip((row["what"] for row in rows), decisions, strict=True))
    assert {what: each.outcome.name.lower() for what, each in decided.items()} == {
        row["what"]: row["outcome"] for row in rows
    }
    assert decided["its card was never answered"].incident == UNANSWERED
