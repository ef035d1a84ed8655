import pytest

from rules.attack_kinds import AttackKinds
from rules.next_steps import Clues
from tests.support import Bench, novel
from tests.triage.engine.scripted import HIGH, Scripted
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, event
from triage.scenarios.hospital import INVENTORY

CASES = [
    (
        "port scan",
        "firewall",
        event(
            40601,
            10,
            "Network scan from same source ip.",
            "firewall recon",
            ["Discovery"],
            ["T1046"],
            srcip="203.0.113.1",
        ),
    ),
    (
        "lateral movement",
        "endpoint security",
        alerts.windows(
            92650,
            12,
            "New Windows Service Created to start from windows root path",
            7045,
            "",
            ["Lateral Movement"],
            ["T1021.002", "T1569.002"],
        ),
    ),
    ("encrypted payload spread", "endpoint security", alerts.file_dropped(r"C:\\a.exe", r"C:\\Windows\\Temp\\b.exe")),
    (
        "traffic injection",
        "WAF",
        event(30411, 7, "ModSecurity: Rejected a query", "apache web modsecurity", srcip="203.0.113.1"),
    ),
    (
        "data leakage",
        "DICOM audit",
        alerts.dicom_audit(119004, 5, "DICOM audit: data exported", "dicom_export", "10.0.0.1"),
    ),
    (
        "malicious macro",
        "endpoint security",
        alerts.windows(
            92156, 12, "Office application loaded vbeui.dll module", 7, "sysmon", ["Execution"], ["T1059.005"]
        ),
    ),
    (
        "DICOM configuration change",
        "DICOM audit",
        alerts.dicom_audit(119002, 10, "DICOM audit: configuration changed", "dicom_config_changed", "10.0.0.1"),
    ),
    ("password brute force", "medical device gateway", alerts.ssh_brute_force("10.0.0.1")),
    (
        "cloud sync",
        "cloud storage gateway",
        event(
            91700,
            5,
            "Office 365: FileSyncUploadedFull",
            "office365 SharePointFileOperation",
            office365={"Operation": "FileSyncUploadedFull"},
        ),
    ),
]


@pytest.mark.parametrize(("kind", "source", "body"), CASES, ids=[case[0] for case in CASES])
def test_each_kind_and_source_is_on_the_card(tmp_path, kind, source, body):
    site = Scripted(tmp_path, {"assets.csv": INVENTORY}, assets="assets.csv")
    site.see(body, Agent("004", "devices-gw" if "medical" in source else "host", ""), score=HIGH)
    fields = dict(line.split(": ", 1) for line in site.card(1).details.items[0].text.split("\n"))
    assert fields["Likely"] == kind
    assert fields["Rule"].endswith(f"from {source}")


def test_a_site_edits_a_next_step(tmp_path):
    site = Bench(tmp_path, {"kinds.yaml": "- {kind: other, next_step: Ring 4711.}"}, attack_kinds="kinds.yaml")
    assert site.card(site.one(novel(1)).incident).next_step == "Ring 4711."


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/etc/orthanc/orthanc.json", "DICOM configuration change"),
        ("/etc/sudoers", "other"),
        ("/srv/pacs/1.dcm", "other"),
    ],
)
def test_only_dicom_settings_on_a_pacs_are_a_dicom_configuration_change(tmp_path, path, kind):
    site = Bench(tmp_path, {"assets.csv": "name,match,core\nPACS,pacs-1,yes\n"}, assets="assets.csv")
    decision = site.one(alerts.file_changed(path), Agent("004", "pacs-1", ""))
    assert decision.circumstances.assets == ("PACS",)
    assert decision.circumstances.kind == kind


@pytest.mark.parametrize(
    ("kind", "clues", "advice"),
    [
        ("other", Clues(techniques=("T1003.001",)), "reset every account"),
        ("encrypted payload spread", Clues("HackTool:Win32/Mimikatz"), "reset every account"),
        ("encrypted payload spread", Clues(techniques=("T1486",)), "block the sender"),
        ("other", Clues("File changed /etc/sudoers", techniques=("T1565.001",)), "become root"),
        ("other", Clues(object_kind="group"), "undo it"),
        ("encrypted payload spread", Clues(techniques=("T1027",)), "decoded command"),
        ("encrypted payload spread", Clues(techniques=("T1053.005",)), "task or service"),
        ("lateral movement", Clues(techniques=("T1055",)), "capture the memory"),
    ],
)
def test_the_most_exact_advice_is_given(kind, clues, advice):
    assert advice in AttackKinds().next_step(kind, clues)


def test_there_is_no_step_where_none_fits():
    assert AttackKinds().next_step("other", Clues("A process was created.", object_kind="file")) == ""


def test_a_sites_step_comes_before_any_shipped_advice(tmp_path):
    (edits := tmp_path / "kinds.yaml").write_text("- {kind: port scan, next_step: Ring 4711.}")
    assert AttackKinds(edits).next_step("port scan", Clues("mimikatz")) == "Ring 4711."
