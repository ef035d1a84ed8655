import pytest

from rules.detections.fields import ROLE_FIELDS, role_fields
from rules.sigma.shipped import shipped_detections
from tests.rules.detections.example_alerts import EXAMPLES, alert_of

KEY = r"HKLM\Software\Ward App"


@pytest.mark.parametrize(
    "example",
    [
        rf'reg.exe ADD "{KEY}" /t REG_DWORD /d 0x01 /v Mode /f',
        rf"Set-ItemProperty -Name Mode -Value 1 -Path '{KEY}\' -Force",
        rf"New-ItemProperty '{KEY}' Mode 1",
        {"id": "13", "targetObject": KEY + r"\Mode", "details": "DWORD (0x00000001)"},
        {"id": "4657", "objectName": KEY, "objectValueName": "Mode", "newValue": "1"},
    ],
)
def test_a_registry_value_reads_the_same_from_every_source(example):
    assert role_fields(alert_of(example))["Setting"] == "hklm/software/ward app/mode = 1"


def test_a_deleted_value_sets_nothing():
    assert "Setting" not in role_fields(alert_of({"id": "12", "eventType": "DeleteValue", "targetObject": KEY}))


def test_renaming_a_program_does_not_hide_its_command():
    renamed = {"id": "1", "image": r"C:\x\r.exe", "parentImage": "cmd.exe", "originalFileName": "reg.exe"}
    matches = shipped_detections().matches(alert_of(renamed | {"commandLine": r"r.exe save HKLM\SAM s"}))
    assert "known_tool" in {match.finding for match in matches}


def test_padding_does_not_hide_the_middle_of_a_command():
    padding = "echo a; " * 3000
    matches = shipped_detections().matches(alert_of(f"{padding}wevtutil cl Security; {padding}"))
    assert "logs_cleared" in {match.finding for match in matches}


def test_every_field_is_described():
    alerts = (alert_of(example) for examples in EXAMPLES.values() for example in examples["matches"])
    assert {name for alert in alerts for name in role_fields(alert)} <= ROLE_FIELDS.keys()
