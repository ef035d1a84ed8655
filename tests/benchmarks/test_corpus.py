import csv
import gzip
import json

import pytest

from benchmarks.corpus.__main__ import build
from benchmarks.corpus.commands import levelled
from benchmarks.corpus.recordings import command_folds, write_held_out
from benchmarks.corpus.site import FOLDS, fold_of, vocabulary
from benchmarks.corpus.texts import samples
from model.signs import DAILY, signs
from triage.scenarios.alerts import windows
from wazuh_integration.parser import parse

KINDS = "windows", "linux", "services", "office", "change"
LABS = [f"lab-{letter}" for letter in "abcdefghi"]
EVERYDAY = {"cmd": [f"cmd.exe /c dir folder{number}z" for number in range(9)]}


def recorded(file, label, command):
    details = {"newProcessName": r"C:\\Windows\\cmd.exe", "commandLine": command, "subjectUserName": "labuser"}
    body = windows(67027, 3, "A process was created.", 4688, **details)
    return json.dumps(body | {"agent": {"name": "LABHOST"}, "sample": {"file": file, "label": label}})


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """One site of each kind, from fold 0."""
    data = tmp_path_factory.mktemp("data")
    labs = [recorded(lab, label, f"cmd /c {label} {lab}!") for lab in LABS for label in ("threat", "false_alarm")]
    commands = [
        f"source,{platform},{label},{command}{number}"
        for platform in ("windows", "linux")
        for label, command in [("everyday", "ls"), ("attack", "wevtutil cl a"), ("attack", "mkdir a"), ("attack", "a")]
        for number in range(12)
    ]
    files = {
        "recordings/recordings.json.gz": labs,
        "engine/windows-attacks.json.gz": [recorded("attack", "", "wevtutil cl System")],
        "engine/windows-ordinary.json.gz": [recorded("ordinary", "", "hostname")],
        "commands.csv.gz": ["source,platform,label,command", *commands],
    }
    for name, lines in files.items():
        (data / name).parent.mkdir(exist_ok=True)
        (data / name).write_bytes(gzip.compress("\n".join(lines).encode()))
    (data / "recordings/everyday-commands.json").write_text(json.dumps(EVERYDAY))
    for kind in KINDS:
        build(data, data / f"sites/{kind}-0")
    return data


def text(path):
    return gzip.decompress(path.read_bytes()).decode()


def labelled(folder):
    rows = csv.DictReader(text(folder / "labels.csv.gz").splitlines())
    return zip(text(folder / "alerts.json.gz").splitlines(), rows, strict=True)


def test_a_site_and_the_held_out_recordings_each_have_one_fold(built):
    write_held_out(built, 1, built / "held-out-1")
    training = text(built / "sites/windows-0/alerts.json.gz")
    held_out = text(built / "held-out-1/recordings.json.gz")
    assert {lab for lab in LABS if f"{lab}!" in held_out} == {lab for lab in LABS if fold_of(lab) == 1} != set()
    assert {lab for lab in LABS if f"{lab}!" in training} == {lab for lab in LABS if fold_of(lab) == 0} != set()
    withheld = json.loads((built / "held-out-1/everyday-commands.json").read_text())["cmd"]
    assert withheld
    assert not any(command[11:] in training for command in withheld)


def test_a_text_has_the_fold_of_the_sites_that_use_it(built):
    found = {(lab, each.fold) for each in samples(built) for lab in LABS if f"{lab}!" in each.text.words}
    assert found == {(lab, fold_of(lab)) for lab in LABS}
    assert set(vocabulary(0)["windows_hostile"]).isdisjoint(vocabulary(1)["windows_hostile"])


def test_nothing_in_an_alert_names_its_lab_or_label(built):
    training = text(built / "sites/windows-0/alerts.json.gz")
    assert not any(mark in training for mark in ('"sample"', "labuser", "LABHOST"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_site_is_readable_in_order_and_mostly_harmless(built, kind):
    pairs = list(labelled(built / f"sites/{kind}-0"))
    alerts = [(parse(line.encode()), row) for line, row in pairs[::10]]
    assert all(alert.id == row["id"] for alert, row in alerts)
    assert [alert.time for alert, _ in alerts] == sorted(alert.time for alert, _ in alerts)
    assert all(bool(row["step"]) == (row["label"] == "threat") for _, row in pairs)
    threats = sum(row["label"] == "threat" for _, row in pairs)
    assert threats == 0 if kind == "change" else 0 < threats < len(pairs) / 8


def test_the_label_is_no_copy_of_the_signs(built):
    pairs = labelled(built / "sites/linux-0")
    seen = {(row["label"], signs(parse(line.encode()))[0] > DAILY) for line, row in pairs}
    assert {("threat", False), ("threat", True), ("false_alarm", False), ("false_alarm", True)} <= seen


def test_a_command_has_one_fold_whichever_shell_runs_it():
    commands = ["net share", "net time", "net view"]
    folds = command_folds({"cmd": [f"cmd.exe /c {command}" for command in commands], "net": commands})
    assert sorted(folds.values()) == list(range(FOLDS))


def test_the_marks_of_a_source_are_removed():
    assert levelled("tar [-x|--extract] path/to/file ...") == "tar -x /srv/<word>/<word>"
    assert levelled(r"PathToAtomicsFolder\T1003.001\a.exe") == r"D:\<word>\<word>\a.exe"
