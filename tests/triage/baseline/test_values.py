import msgspec
import pytest

from foundation.history import DAY, History
from tests.support import T0, WEB
from tests.triage.engine.scripted import word
from triage.baseline import values as module
from triage.baseline.details import Describer, Role
from triage.baseline.forms import command_forms, object_forms, program_form
from triage.baseline.gist import gist_of
from triage.baseline.values import BUCKETS, Novelty, Values
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from wazuh_integration.event import ObjectKind
from wazuh_integration.parser import parse

ALERT = parse(raised(alerts.file_changed("/srv/app/data/a"), WEB, T0))


class Files:
    """The baseline's record of one folder."""

    def __init__(self, key=b"key"):
        self.history, self._describe = History(), Describer(key).describe
        self.values = Values(self.history)

    def field(self, name):
        event = msgspec.structs.replace(ALERT.event, object=f"/srv/app/data/{name}")
        return dict(self._describe(gist_of(msgspec.structs.replace(ALERT, event=event))).fields)[Role.OBJECT]

    def see(self, name, day):
        return self.values.observe(self.field(name), 1, day * DAY, True)


def test_novelty_falls_day_by_day():
    files = Files()
    expected = [Novelty.NEVER, Novelty.TODAY, Novelty.ONE_DAY, Novelty.TWO_DAYS, Novelty.ROUTINE]
    assert [files.see("a", day).novelty for day in (0, 0.5, 1, 2, 3)] == expected


def test_a_new_value_surprises_more_in_a_stable_field():
    stable, varied = Files(), Files()
    for day in range(12):
        for name in "abcde":
            stable.see(name, day)
            varied.see(word(day) if name == "a" else name, day)
    rare, common = stable.see("new", 12), varied.see("new", 12)
    assert rare.novelty == common.novelty == Novelty.NEVER
    assert rare.surprise > common.surprise
    assert rare.stability >= module.STABLE > common.stability


@pytest.mark.parametrize("flood_day", [0, 1, 2, 3, 10])
def test_one_flood_does_not_make_a_field_churn(flood_day):
    files = Files()
    for day in range(14):
        files.see("a", day)
        for n in range(100 * (day == flood_day)):
            files.see(word(n), day)
        # A field that fills no role churns at the lowest share of new values.
        probe = msgspec.structs.replace(files.field("new"), churn_share=0.1)
        assert files.values.observe(probe, 1, day * DAY, False).novelty == Novelty.NEVER


def test_a_flood_is_bounded_and_routine_survives_it():
    files, kept = Files(), [word(n) for n in range(200)]
    for day in range(4):
        for name in kept:
            files.see(name, day)
    for n in range(7000):
        files.see(f"flood{word(n)}", 4)
    stored = [msgspec.msgpack.decode(record, strict=False)[0] for _, _, record in files.history.drain()]
    assert len(stored) <= BUCKETS
    assert 3000 < sum(map(len, stored)) <= 4096
    assert {files.see(name, 4).novelty for name in kept} == {Novelty.ROUTINE}


def test_each_site_has_hashes_of_its_own():
    ours, theirs = (dict(Files(key).field("a").path).values() for key in (b"ours", b"theirs"))
    assert set(ours).isdisjoint(theirs)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (r"type C:\Users\ann\a.txt", r"TYPE C:\Users\bob\a.txt", True),
        ("update --job 0x1f3a --day 2026-03-02", "update --job 0x77 --day 2026-03-03", True),
        ("ping 10.0.0.1", "ping 10.0.0.2", True),
        ("curl 203.0.113.1", "curl 203.0.113.2", False),
        ("chmod 644 a", "chmod 777 a", False),
        (f"run {'x' * 5000} a", f"run {'x' * 5000} b", False),
        (f"powershell -enc {'a1' * 50}", f"powershell -enc {'b2' * 50}", False),
    ],
    ids=["home", "serials", "inside", "outside", "small number", "long tail", "encoded"],
)
def test_the_exact_form_of_a_command(one, other, same):
    assert (command_forms(one)[-1] == command_forms(other)[-1]) == same


def test_forms_run_from_coarse_to_fine():
    assert command_forms("net use Z: share7") == ("net use", "net use z:", "net use z: share#", "net use z: share7")
    assert object_forms("/srv/a/in/scan_1.pdf", ObjectKind.FILE)[-3:-1] == ("/srv/a/in", "/srv/a/in/scan")
    assert program_form(r"C:\Windows\System32\svchost.exe") != program_form(r"C:\Temp\svchost.exe")
