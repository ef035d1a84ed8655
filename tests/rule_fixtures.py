"""Rules and alerts that the tests of matching, drafts and approvals share. All are invented."""

import yaml

from rules.assets import Inventory
from rules.attack_kinds import AttackKinds
from rules.enrichment import Knowledge
from rules.indicators import Indicators
from tests.support import T0, Bench
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised
from wazuh_integration.parser import parse

DC = Agent("002", "dc-1", "10.0.0.2")
_KNOWLEDGE = Knowledge(Inventory(), AttackKinds(), Indicators())


def enriched(body, agent=DC, time=T0):
    return _KNOWLEDGE.enrich(parse(raised(body, agent, time)))


def suppress(match, name="r", **more):
    return {
        "id": name,
        "action": "suppress",
        "match": match,
        "owner": "o",
        "reason": "r",
        "expires": "2099-01-01",
    } | more


def site_with_rules(folder, *rules, files=None, **settings):
    return Bench(folder, {"rules.yaml": yaml.safe_dump(list(rules))} | (files or {}), rules="rules.yaml", **settings)


def prune_raw_alerts(site):
    site.store.write("DELETE FROM raws")


def added_to_domain_admins(member, by):
    return alerts.windows(
        60159,
        12,
        "Domain Admins Group Changed",
        4728,
        "windows_security group_changed",
        memberName=f"CN={member},OU=Staff,DC=hosp,DC=example",
        targetUserName="Domain Admins",
        subjectUserName=by,
    )


def started(command, user="HOSP\\\\mhuber", level=12):
    return alerts.windows(
        92999,
        level,
        "Suspicious process",
        1,
        "sysmon sysmon_event1",
        image="C:\\\\Windows\\\\System32\\\\cmd.exe",
        commandLine=command,
        user=user,
    )
