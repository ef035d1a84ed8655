import pytest

from rules.assets import load_inventory
from tests.receiver import certificates
from tests.support import T0, WEB, Bench, cli, write_config
from tests.triage.responses.responding import BLOCK, OUTSIDER, PC, attack, attack_by
from tests.wazuh_api_stand_in import PASSWORD, USERNAME, WazuhApi
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from wazuh_integration.server_api import ApiError, ServerApi


@pytest.fixture
def respond(tmp_path, api):
    """For incident 1 of a site with the least config."""
    bench = Bench(tmp_path, wazuh_api=api.settings, responses=[BLOCK])
    bench.one(attack())
    return lambda *more, **options: cli("respond", 1, *more, "--config", bench.config_file, **options)


def test_it_asks_first_and_sends_once_unless_told_again(respond, api):
    assert f"Block: {OUTSIDER} on web-1" in respond()
    assert "after 10 minutes" in respond("block", input="n\n", fails=True)
    assert not api.passed_on
    assert "sent, and not yet reported" in respond("block", "--yes")
    assert "not sent again" in respond("block", "--yes")
    assert [agent for agent, _ in api.passed_on] == ["001"]
    respond("block", "--again", input="y\n")
    assert len(api.passed_on) == 2


def test_it_fails_unless_wazuh_took_it(respond, api, monkeypatch):
    assert "Did you mean `block`" in respond("blokc", "--yes", fails=True)
    assert "Choose one" in respond("block", "--yes", "--value", "10.1.1.1", fails=True)
    api.switched_off.add("001")
    assert "error 1750" in respond("block", "--yes", fails=True)
    monkeypatch.setenv("WAZUH_API_PASSWORD", "another")
    assert "refused the login" in respond("block", "--yes", fails=True)
    monkeypatch.setenv("WAZUH_API_PASSWORD", PASSWORD)
    api.failures.append("drop")
    assert "may or may not" in respond("block", "--yes", fails=True)
    assert "not sent again" in respond("block", "--yes", fails=True)


def test_the_right_to_send_is_enough(respond, api):
    api.rights.remove("agent:read")
    respond("block", "--yes")
    assert len(api.passed_on) == 1


def test_it_says_why_a_response_does_not_fit(site):
    desk = site()
    assert "it is for linux, and PC007 runs windows" in desk.respond(desk.opened(agent=PC), "Block", fails=True)


@pytest.mark.parametrize("agent", ["", "000", "1", "001,002", "001&agents_list=002", "all"])
def test_no_request_leaves_without_exactly_one_agent(api, agent):
    with pytest.raises(ApiError):
        ServerApi(api.url, USERNAME, PASSWORD).respond(agent, "firewall-drop600", {})
    assert not api.requests


def test_an_answer_without_an_error_and_without_our_agent_is_a_failure(api, monkeypatch):
    answer = api._respond
    monkeypatch.setattr(api, "_respond", lambda _, body: answer("000", body))
    with pytest.raises(ApiError, match="sent it to no agent"):
        ServerApi(api.url, USERNAME, PASSWORD).respond("001", "firewall-drop600", {})


def test_the_password_goes_only_to_a_trusted_certificate(tmp_path):
    authority, certificate = certificates(tmp_path / "tls")
    with WazuhApi(certificate) as api:
        with pytest.raises(ApiError, match="not trusted"):
            ServerApi(api.url, USERNAME, PASSWORD).log_in()
        assert not api.requests
        assert ServerApi(api.url, USERNAME, PASSWORD, authority).version() == "4.14.7"


def test_an_inventory_is_drafted_from_agent_groups(tmp_path, api):
    api.add(WEB._replace(id="030", name="ct-1", ip="10.20.3.5"), groups=["imaging"])
    config_file = write_config(tmp_path, wazuh_api=api.settings)
    cli("assets", "init", "--config", config_file, "--out", tmp_path / "draft.csv")
    assets = {asset.name: (asset.core, asset.match) for asset in load_inventory(tmp_path / "draft.csv").assets}
    assert assets["imaging"] == (True, ("pacs-1", "10.20.0.7", "ct-1", "10.20.3.5"))
    assert (assets["wards"], assets["manager"]) == ((False, ("PC007",)), (False, ("manager",)))
    api.rights.clear()
    assert "agent:read" in cli("assets", "init", "--config", config_file, fails=True)


def doctor(tmp_path, api, command):
    (tmp_path / "etc/shared").mkdir(parents=True, exist_ok=True)
    config_file = write_config(tmp_path, wazuh_api=api.settings, responses=[BLOCK | {"command": command}])
    said = cli("doctor", "--config", config_file, "--wazuh-dir", tmp_path, fails=True)
    assert ("PUT", "/active-response") not in api.requests
    return "\n".join(" ".join(line.split()) for line in said.splitlines() if line[8:].startswith(("wazuh api", "resp")))


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("firewall-drop600", "ok response Block: firewall-drop600, undone after 10 minutes"),
        ("firewall-drop", "FAILED response Block: firewall-drop is not known to Wazuh. It has firewall-drop600."),
        ("block2600", "FAILED response Block: block2600 lasts 600 s"),
        ("!firewall-drop", "warning response Block: !firewall-drop runs a file"),
    ],
)
def test_doctor_checks_each_name(tmp_path, api, command, said):
    api.commands["block2600"] = 600
    api.rights.add("manager:read")
    assert said in doctor(tmp_path, api, command)
    api.rights.remove("manager:read")
    (tmp_path / "etc/shared/ar.conf").write_text("firewall-drop600 - firewall-drop - 600\nblock2600 - block.sh - 600\n")
    assert said in doctor(tmp_path, api, command)


def test_doctor_checks_the_login_the_rights_and_the_version(tmp_path, api, monkeypatch):
    said = doctor(tmp_path, api, "firewall-drop600")
    assert "FAILED" not in said
    assert "firewall-drop600 was not checked" in said
    api.rights.clear()
    said = doctor(tmp_path, api, "firewall-drop600")
    assert all(f"lacks the right {right}" in said for right in ("agent:read", "active-response:command"))
    api.version = "5.0.0"
    assert "FAILED response Block: Wazuh 5 has no API" in doctor(tmp_path, api, "firewall-drop600")
    monkeypatch.setenv("WAZUH_API_PASSWORD", "another")
    assert "refused the login" in doctor(tmp_path, api, "firewall-drop600")


def test_the_routine_of_a_host_with_a_threat_is_never_blocked(tmp_path, api):
    bench, logon = Bench(tmp_path, wazuh_api=api.settings, responses=[BLOCK]), alerts.ssh_logon("ops", "10.3.0.5")
    bench.feed([raised(logon, WEB, T0 + day * 86400) for day in range(9)])
    (threat,) = bench.feed([raised(attack_by("eve"), WEB, T0 + 9 * 86400)])
    bench.judge(threat.incident, "threat")
    assert bench.feed([raised(logon, WEB, T0 + 9 * 86400 + 60)])[0].incident == threat.incident
    cli("respond", threat.incident, "block", "--yes", "--config", bench.config_file, fails=True)
    assert not api.passed_on
