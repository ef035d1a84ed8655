import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foundation.errors import InputError
from rules.assets import load_inventory
from tests.support import T0, WEB, Bench, cli, novel
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised
from triage.tuning.inventory_draft import draft_inventory
from wazuh_integration.alert import Host
from wazuh_integration.server_api import Agent as ApiAgent

CLEAN = "name,match,core\nPACS,pacs-*,yes\nImaging,10.20.0.0/16,yes\nLab,label:role=lab,yes\nWeb,web-1,no\n"


def loaded(tmp_path, content, name="assets.csv"):
    (tmp_path / name).write_bytes(content.encode())
    return load_inventory(tmp_path / name).assets


def test_the_prior_goes_by_host_source_destination_and_label(tmp_path):
    site = Bench(tmp_path, {"assets.csv": CLEAN}, assets="assets.csv")
    labelled = novel(1) | {"agent": {"id": "009", "name": "x", "labels": {"role": "Lab"}}}
    core = [
        (novel(1), Agent("002", "PACS-01.example.org", "")),
        (novel(1), Agent("000", "ct", "10.20.1.1")),
        (alerts.web_error("10.20.0.9"), WEB),
        (alerts.suricata("s", "10.0.0.1", "10.20.0.9"), WEB),
        (labelled, WEB),
    ]
    assert [site.one(*case).prior for case in [*core, (novel(1), WEB)]] == [1.2] * 5 + [0.8]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " ,\xa0"),
        "Our assets,,\n,,\n" + CLEAN.replace("name,match,core", "Name,MATCH,Core") + ",,\n\n",
        CLEAN.replace("yes", "TRUE").replace(",no", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
    ids=range(7),
)
def test_as_spreadsheets_save_it(tmp_path, content):
    assert loaded(tmp_path, content) == loaded(tmp_path, CLEAN)


def test_yaml_gives_the_same(tmp_path):
    rows = (line.split(",") for line in CLEAN.splitlines()[1:])
    text = "".join(f"- name: {name}\n  match: {match}\n  core: {core}\n" for name, match, core in rows)
    assert loaded(tmp_path, text, "assets.yaml") == loaded(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("no\n", "maybe\n"), "line 5: `core` is 'maybe'"),
        (CLEAN.replace("/16", "/66"), "line 3: `match`"),
        (CLEAN.replace("=lab", ""), "label:role=pacs"),
        ("host,important\na,yes\n", "no header row"),
    ],
)
def test_a_mistake_names_file_line_and_field(tmp_path, content, message):
    with pytest.raises(InputError, match=f"assets.csv.*{message}"):
        loaded(tmp_path, content)


def test_a_draft_proposes_core_systems_loads_again_and_checks_clean(tmp_path):
    kerberos = alerts.windows(1, 3, "Ticket", 4768)
    to_pacs = alerts.event(
        2, 3, "Allowed", "firewall", srcip="10.0.0.3", dstip="10.9.9.9", dstport="11112", action="accept"
    )
    names = ["srvpacs01", "lab-2", "label-printer", "=cmd|' /C calc'!A0", "a,b[1]"]
    lines = [raised(novel(1), Agent(f"01{n}", name, ""), T0) for n, name in enumerate(names)]
    (history := tmp_path / "alerts.json").write_bytes(
        b"\n".join([*lines, raised(kerberos, Agent("020", "s7", "10.1.1.1"), T0), raised(to_pacs, WEB, T0)])
    )
    cli("assets", "init", history, "--out", draft := tmp_path / "draft.csv")
    assert {asset.name for asset in load_inventory(draft).assets if asset.core} == {
        "PACS srvpacs01",
        "Laboratory lab-2",
        "Domain controller s7",
        "PACS 10.9.9.9",
    }
    assert not any(
        cell.startswith("=") for line in draft.read_text().splitlines() for cell in line.replace('"', "").split(",")
    )
    assert "Every host is matched" in cli("assets", "check", history, "--assets", draft)
    (tmp_path / "assets.csv").write_text(CLEAN)
    gaps = cli("assets", "check", history, "--assets", tmp_path / "assets.csv")
    assert "unmatched host: lab-2 (1 alerts), likely core" in gaps
    assert "unused entry: Imaging" in gaps


@pytest.mark.parametrize(
    "listing",
    [
        json.dumps({"data": {"affected_items": [{"id": "001", "name": "ehr-db", "ip": "10.1.1.1"}]}}),
        "Wazuh agent_control. List of available agents:\n   ID: 001, Name: ehr-db, IP: 10.1.1.1, Active\n",
        '"ID","Name","IP address"\n"001","ehr-db","10.1.1.1"\n',
    ],
)
def test_a_draft_from_wazuhs_agent_list(tmp_path, listing):
    (tmp_path / "agents").write_text(listing)
    assert 'EHR ehr-db,"ehr-db, 10.1.1.1",yes' in cli("assets", "init", "--agents", tmp_path / "agents")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("assets.csv", "Name;Match;Core;Owner;Phone\nPACS;pacs-*;yes;Radiology IT;+43 1 555 0100\nWeb;web-1;no\n"),
        (
            "assets.yaml",
            "- {name: PACS, match: pacs-*, owner: Radiology IT, phone: +43 1 555 0100}\n- {name: Web, match: web-1}",
        ),
    ],
)
def test_owner_and_phone_are_optional(tmp_path, name, content):
    contacts = [(asset.owner, asset.phone) for asset in loaded(tmp_path, content, name)]
    assert contacts == [("Radiology IT", "+43 1 555 0100"), ("", "")]


def core_hosts(tmp_path, cell):
    """Which of a few hosts the cell makes core."""
    (tmp_path / "assets.csv").write_text(f'name,match,core\nCT,"{cell}",yes\n')
    inventory = load_inventory(tmp_path / "assets.csv")
    hosts = [Host(name, name) for name in ("ct-1", "ct-2", "ct-3.rad.example", "ct room")]
    hosts += [Host(ip, "other", ip) for ip in ("10.20.3.5", "10.20.3.9", "10.20.3.56", "10.20.4.1")]
    return " ".join(host.key for host in hosts if inventory.of_host(host))


@pytest.mark.parametrize(
    ("cells", "core"),
    [
        (
            ["10.20.3.x", "10.20.3.XXX", "10.20.3.*", "10.20.3.0 / 24", "10.20.3.0 255.255.255.0"],
            "10.20.3.5 10.20.3.9 10.20.3.56",
        ),
        (["10.20.x.x"], "10.20.3.5 10.20.3.9 10.20.3.56 10.20.4.1"),
        (
            [
                *("10.20.3.1\u201310.20.3.20", "10.20.3.1 \u2014 10.20.3.20", "10.20.3.1 to 10.20.3.20"),
                *("10.20.3.1-20", "10.20.3.1 \u2013 20", "10.20.3.5 10.20.3.9", "10.20.3.5 / 10.20.3.9"),
            ],
            "10.20.3.5 10.20.3.9",
        ),
        (["ct-1 ct-2", "ct-1 and ct-2", "ct-1\tct-2", "ct-1|ct-2", "ct-1 / ct-2", "ct-[12]"], "ct-1 ct-2"),
        (["ct-1 (10.20.3.5)", "10.20.3.5 (ct-1)", "ct-1(10.20.3.5)"], "ct-1 10.20.3.5"),
        (["ct\u20131", "\u201cct-1\u201d", "ct-1\u200b", "ct-1 label:role=x y"], "ct-1"),
        (["ct-3.rad.example.", ".rad.example"], "ct-3.rad.example"),
        (["ct?room"], "ct room"),
    ],
)
def test_a_cell_is_read_as_it_is_meant(tmp_path, cells, core):
    assert {cell: core_hosts(tmp_path, cell) for cell in cells} == dict.fromkeys(cells, core)


@pytest.mark.parametrize(
    "cell",
    [
        *("CT scanner", "ct-1 (old)", "ct-1 to ct-4", "ct-1 - ct-4", "ct-1\u2013ct-4", "ct-1..ct-4", "ct-[01-12]"),
        *("10.20.3.5 6", "10.20.3.5, 6", "10.20.x.5", "10.20.3", "10.20.3.5a", "10.20.3.5:104", "1,02E+10"),
        *("ct-1/ct-2", "HOSPITAL\\ct-1", "https://ct-1/", "group:radiology", "role=lab", "ct-%", "-"),
        *("10.20.3.?", "10.20.3.[1-9]", "10.20.3.5, .6", "ct-1 [10.20.3.5]", "ct-1@10.20.3.5", "[2001:db8::1]"),
        *("ct-.*", "00-1A-2B-3C-4D-5E", "001a.2b3c.4d5e"),
    ],
)
def test_a_cell_that_is_not_clear_is_refused_with_its_line(tmp_path, cell):
    with pytest.raises(InputError, match="line 2: `match`"):
        core_hosts(tmp_path, cell)


def test_no_row_is_left_out_in_silence(tmp_path, caplog):
    content = CLEAN + "#1 CT scanner,ct-1,yes\n# 2 CT scanner,ct-2,yes\n# A remark, in words\n# MR,mr-1,yes\n"
    assert [asset.name for asset in loaded(tmp_path, content)[4:]] == ["#1 CT scanner", "# 2 CT scanner"]
    assert [message.partition(", ")[2] for message in caplog.messages] == [
        "line 9: is left out, since it starts with #."
    ]
    assert loaded(tmp_path, "Wards,10.30.0.0/16,\n" + CLEAN) == loaded(tmp_path, CLEAN)
    assert "line 1: is taken for a title" in caplog.text
    with pytest.raises(InputError, match="line 6: starts with #"):
        loaded(tmp_path, CLEAN + "#CT,ct-1,yes\n")
    with pytest.raises(InputError, match="line 1: looks like a row, but is above the header"):
        loaded(tmp_path, "".join(sorted(CLEAN.splitlines(keepends=True), key=str.lower)))


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        (json.dumps({"data": {"affected_items": [{"name": "a"}], "total_affected_items": 600}}), "1 of 600 agents"),
        ("ID: 001, Name: a, IP: any, Active\nID: 002, Name: b", "line 2: is cut short"),
        ("ID,Name\n001,a\n002,\n", "line 3: `name` is empty"),
    ],
)
def test_an_agent_list_that_is_not_whole_is_refused(tmp_path, listing, message):
    (tmp_path / "agents").write_text(listing)
    assert message in cli("assets", "init", "--agents", tmp_path / "agents", fails=True)


@given(st.text("a1.-x []*?,(#\u2013", min_size=1, max_size=8).filter(str.strip))
def test_a_draft_matches_any_host_name(tmp_path_factory, name):
    draft = tmp_path_factory.getbasetemp() / "draft.csv"
    draft.write_text(draft_inventory((), [ApiAgent("001", name)], bool))
    assert load_inventory(draft).of_host(Host(name, name))
