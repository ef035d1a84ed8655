"""An account is shown only where there is evidence that it is staff's or a system's."""

import random

import msgspec
import pytest

from foundation.history import DAY, History
from tests.support import T0, WEB
from tests.triage.privacy.outsiders import STAFF, WITH_STAFF, with_an_outsider
from tests.wazuh_integration.raw_alerts import line, windows
from triage.privacy.disclosure import disclose, shown_signature
from triage.privacy.export import Pseudonyms
from triage.privacy.known import Known
from triage.scenarios.alerts import raised
from triage.tuning.rule_drafts import narrowest_match
from wazuh_integration.event import Event
from wazuh_integration.parser import Parser, parse

PLACES = list(with_an_outsider("a@b.example"))


def alert_of(body, description="Something happened"):
    return parse(raised(body | {"rule": body["rule"] | {"description": description}}, WEB, T0))


def after_seeing(*alerts, **settings):
    known = Known(History(blank=True), **settings)
    for alert in alerts:
        known.learn(alert)
    return known


@pytest.mark.parametrize("place", PLACES)
def test_no_outsider_is_shown_whatever_the_site_has_learnt(place):
    chance = random.Random(place)
    for domain in ("gmail.com", "mail.example", "firm.example"):
        first, last = ("".join(chance.sample(["zor", "qua", "vek", "jub", "wix", "kyz"], 2)) for _ in range(2))
        address = f"{first}.{last}@{domain}"
        alert = alert_of(with_an_outsider(address)[place], f"Activity of {address}")
        assert first in str(alert.fields)
        known = after_seeing(*map(alert_of, WITH_STAFF.values()), alert)
        stored = msgspec.structs.replace(alert, description="", fields={}, event=Event())
        outputs = [disclose(each, known=site) for each in (alert, stored) for site in (known, after_seeing(alert))]
        outputs += [narrowest_match([alert], "key"), Pseudonyms().applied_to(stored), shown_signature(alert)]
        text = msgspec.json.encode(outputs).decode().lower()
        assert first not in text and last not in text


@pytest.mark.parametrize("place", WITH_STAFF)
def test_staff_are_shown_on_the_evidence_of_the_alert_alone(place):
    assert disclose(alert_of(WITH_STAFF[place])).account.startswith("mhuber")


@pytest.mark.parametrize("place", ["Entra sign-in without a type", "Microsoft 365 typo", "Okta customer", "Cisco"])
def test_an_address_is_shown_once_its_domain_is_learnt_or_configured(place):
    alert = alert_of(with_an_outsider(STAFF)[place])
    assert disclose(alert).account == ""
    assert disclose(alert, known=after_seeing(alert_of(WITH_STAFF["Entra member"]))).account == STAFF
    assert disclose(alert, known=after_seeing(domains=["Hospital.example"])).account == STAFF


def test_a_mail_provider_never_becomes_the_sites_domain():
    body = WITH_STAFF["Entra member"]
    member = alert_of(body | {"data": body["data"] | {"userPrincipalName": "it@gmail.com"}})
    assert not after_seeing(member).has_domain("gmail.com")
    assert disclose(member).account == ""


def test_a_sites_own_file_can_vouch_for_every_account_of_a_source(tmp_path):
    (tmp_path / "roles.yaml").write_text("- {groups: [ehr], accounts: staff, actor: [clinician]}")
    alert = Parser(roles_file=tmp_path / "roles.yaml").parse(line("ehr", {"clinician": "dr@gmail.com"}))
    assert disclose(alert, known=after_seeing(domains=["hospital.example"])).account == "dr@gmail.com"


def test_what_is_learnt_survives_a_restart():
    history = History(blank=True)
    Known(history).learn(alert_of(WITH_STAFF["sshd"]))
    stored = {(kind, key): record for kind, key, record in history.drain()}
    known = Known(History(lambda kind, key: stored.get((kind, key))))
    assert known.has_account("MHuber") and known.has_host(WEB.name) and not known.has_account("zorvek")


def test_a_name_typed_with_explicit_credentials_is_shown_only_if_it_is_an_account():
    def target(name, known=None, **details):
        alert = parse(windows(4648, subjectUserName="ann", targetUserName=name, **details))
        return disclose(alert, known=known or after_seeing()).object

    assert target("Server_Backup") == target("mhuber") == "[withheld]"
    assert target("mhuber", after_seeing(alert_of(WITH_STAFF["Windows logon"]))) == "mhuber"
    assert target("mhuber", targetLogonGuid="{1f2e3d4c-0000-0000-0000-000000000001}") == "mhuber"
    assert target("Administrator") == "Administrator"


@pytest.mark.parametrize(
    ("event_id", "details", "shown"),
    [
        (4688, {"subjectUserName": "PC1$", "targetUserName": "mhuber"}, "mhuber"),
        (4688, {"subjectUserName": "ann", "targetUserName": "mhuber"}, "ann"),
        (4688, {"subjectUserName": "PC1$", "targetUserName": "LOCAL SERVICE"}, "PC1$"),
        (1, {"user": "NT AUTHORITY\\SYSTEM", "parentUser": "HOSP\\mhuber"}, "mhuber"),
        (4103, {"contextInfo": "Severity = Informational   User = HOSP\\mhuber   Shell ID = a"}, "mhuber"),
    ],
)
def test_the_person_is_named_in_place_of_the_machine(event_id, details, shown):
    assert disclose(parse(windows(event_id, **details))).account == shown


def sign_ins(domains, days):
    """Each day, one account for each of `domains` signs in to Okta, whose log does not say who is staff."""
    bodies = [with_an_outsider(f"user{number}@{domain}")["Okta customer"] for number, domain in enumerate(domains)]
    return [
        parse(raised(body, WEB, T0 + day * DAY + hour)) for day in range(days) for body in bodies for hour in (0, 1)
    ]


@pytest.mark.parametrize(
    ("domains", "days", "learnt"),
    [
        (["hospital.example"] * 5 + ["firm.example"], 3, {"hospital.example"}),
        (["hospital.example"] * 9 + ["firm.example"] * 6, 5, {"hospital.example"}),
        (["hospital.example"] * 50, 2, set()),
        (["hospital.example"] * 4, 30, set()),
        (["gmail.com", "gmail.com", "firm.example"] * 9, 5, set()),
    ],
)
def test_the_domain_of_most_who_sign_in_day_after_day_is_the_sites(domains, days, learnt):
    known = after_seeing(*sign_ins(domains, days))
    assert set(filter(known.has_domain, domains)) == learnt


def test_regulars_teach_no_domain_once_another_log_has_named_the_sites():
    known = after_seeing(alert_of(WITH_STAFF["Entra member"]), *sign_ins(["firm.example"] * 9, 5))
    assert not known.has_domain("firm.example")


def test_configured_domains_overrule_a_log_that_calls_a_patient_a_member():
    body = WITH_STAFF["Entra member"]
    patient = alert_of(body | {"data": body["data"] | {"userPrincipalName": "zorvek@post.example"}})
    known = after_seeing(patient, domains=["hospital.example"])
    assert disclose(patient, known=known).account == ""
    assert disclose(alert_of(with_an_outsider("jubwix@post.example")["Okta customer"]), known=known).account == ""
