"""Loading rules from files, folders and ZIPs, above all bad ones."""

import os
import subprocess
import sys

import pytest

from foundation.errors import InputError
from rules.sigma import compilation, library
from rules.sigma.library import load
from tests.rules.sigma.rule_files import rule_text, titles, zipped
from tests.support import ROOT

HEAD = "title: Bad\nlogsource: {product: windows, category: process_creation}\n"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20))


def with_selection(selection, condition="s"):
    return rule_text(detection={"s": selection, "condition": condition})


BAD = {
    "tabs.yml": (HEAD + "detection:\n\ts: x\n", "line 4: "),
    "repeated.yml": (HEAD + "detection:\n  s:\n    Image: a\n    Image: b\n  condition: s\n", "`Image` appears twice"),
    "latin.yml": (rule_text().encode() + b"author: M\xfcller\n", "not UTF-8"),
    "list.yml": ("- a\n- b\n", "no Sigma rule"),
    "untitled.yml": (rule_text(title=""), "no `title`"),
    "level.yml": (rule_text(level="hihg"), "Did you mean `high`"),
    "finding.yml": (rule_text(finding="known_tools"), "Did you mean `known_tool`"),
    "role.yml": (rule_text(logsource={"product": "wazuh-triage"}), "has no field `CommandLine`"),
    "no-condition.yml": (rule_text(detection={"s": {"a": "b"}}), "no `condition`"),
    "undefined.yml": (with_selection({"a": "b"}, "t"), "'t' not defined"),
    "modifier.yml": (with_selection({"a|contain": "b"}), "Unknown modifier"),
    "indented.yml": (with_selection({"a": {"b": "c"}}), "Check the indentation"),
    "count.yml": (with_selection({"a": "b"}, "s | count() > 5"), "pipe syntax"),
    "correlation.yml": ("title: C\ncorrelation: {type: event_count}\n", "correlation rules are not supported"),
    "placeholder.yml": (with_selection({"a|expand": "%admins%"}), "%admins% has no values"),
    "lookahead.yml": (with_selection({"a|re": "a(?!b)"}), "RE2's syntax"),
    "python.yml": (HEAD + "detection: !!python/object/apply:os.getcwd []\n", "could not determine a constructor"),
    "aliases.yml": (ALIASES, "aliases (*name) expand"),
    "loop.yml": (HEAD + "detection: {s: &a [*a], condition: s}\n", "nested too deeply"),
    "deep.yml": ("[" * 200_000, "nest"),
    "large.yml": ("#" * 5_000_000, "limit of 4 MB"),
    "long-condition.yml": (with_selection({"a": "b"}, " or ".join("s" * 5000)), "longer than 4000"),
    "brackets.yml": (with_selection({"a": "b"}, "(" * 900 + "s" + ")" * 900), "nested too deeply"),
    "modifiers.yml": (with_selection({"a" + "|base64offset" * 30: "b"}), "more than 5 modifiers"),
    "large-regex.yml": (with_selection({"a|re": [f"{n}.{{1000}}" for n in range(20)]}), "too large"),
    "slow-regex.yml": (with_selection({"a|re": [f"[a-m][ -~]{{{n}}}z" for n in range(100, 125)]}), "too slow"),
    "endless.yml": (with_selection({"a|expand": "%two%" * 60}), "too much time or memory"),
    "cut.zip": (zipped({"a.yml": rule_text()})[:-30], "damaged"),
    "other.zip": (zipped({"a.txt": "a"}), "holds no .yml"),
    "bomb.zip": (zipped({f"{n}.yml": b" " * (4 << 20) for n in range(17)}), "unpacks to more than"),
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    files = {name: content for name, (content, _) in BAD.items()}
    folder = write(tmp_path_factory.mktemp("mixed"), files | {"zz.yml": rule_text(), "placeholders.yml": "two: [a, b]"})
    os.mkfifo(folder / "pipe.yml")
    return load([folder])


@pytest.mark.parametrize("name", [*BAD, "pipe.yml"])
def test_a_bad_file_is_named_with_its_cause_and_the_others_load(mixed, name):
    [fault] = [fault for fault in mixed.faults if f"/{name}: " in fault]
    assert (BAD[name][1] if name in BAD else "no ordinary file") in fault
    assert titles(mixed.detections, "frobnicate") == ["Frobnicator"]


def test_files_folders_and_zips_load_and_each_rule_left_out_has_a_reason(tmp_path):
    release = {
        "rules/windows/a.yml": rule_text("Zipped"),
        "rules/macos/b.yml": rule_text("Mac", logsource={"product": "macos", "category": "process_creation"}),
        "rules/c.yml": rule_text("Retired", status="deprecated"),
        "deprecated/d.yml": rule_text("Old"),
        "LICENSE": "text",
    }
    files = {
        "release.zip": zipped(release),
        "one.txt": rule_text("Named"),
        "folder/sub/TWO.YAML": "---\n".join(
            [rule_text("First"), rule_text("Wrong", level="x"), rule_text("Second"), ""]
        ),
        "folder/.git/x.yml": "[",
        "folder/README.md": "[",
    }
    write(tmp_path, files)
    loaded = load([tmp_path / name for name in ("release.zip", "one.txt", "folder")])
    assert titles(loaded.detections, "frobnicate") == ["Zipped", "Named", "First", "Second"]
    assert list(loaded.loaded.values()) == [1, 1, 2]
    assert [f'{tmp_path}/folder/sub/TWO.YAML: "Wrong": `level`' in fault for fault in loaded.faults] == [True]
    assert loaded.harmless_causes() == {"its status is deprecated": 1, "we do not read that log source": 1}
    assert "4 from `sigma` in the config. Not loaded: 1 with an error, 1 because" in loaded.summary


def test_a_linked_folder_is_read_once(tmp_path):
    write(tmp_path, {"rules/own.yml": rule_text("Own"), "other/linked.yml": rule_text("Linked")})
    (tmp_path / "rules/link").symlink_to("../other")
    (tmp_path / "other/back").symlink_to("../rules")
    loaded = load([tmp_path / "rules"])
    assert titles(loaded.detections, "frobnicate") == ["Own", "Linked"]
    assert not loaded.faults and not loaded.harmless_causes()


def test_a_rule_is_read_as_it_was_typed_and_saved(tmp_path):
    text = """title: Typed
id: 7
author: [Änn, "Bob\\e[2J"]
level: HIGH
date: 31.12.2026
own: true
tags: [attack.command_and_control, attack.stealth, attack.t1003.001, cve.2020-1]
finding: known_tool
says: ran a tool
logsource: {product: Windows, category: process_creation}
detection:
  s:
    CommandLine: [0x10, 22:00, no, 010, 1.10]
  condition: s
"""
    pasted = text.replace("  ", "\xa0\xa0").replace("\n", "\r\n").encode("utf-8-sig")
    for content in (pasted, text.encode("utf-16")):
        loaded = load([write(tmp_path, {"rule.yml": content})])
        assert all(titles(loaded.detections, command) for command in ("0x10", "22:00", "no", "010", "1.10"))
        match = loaded.detections.by_id["7"]
        assert (match.author, match.level, match.own, match.says) == ("Änn, Bob [2J", "high", False, "ran a tool")
        assert (match.tactics, match.techniques) == (("Command and Control", "Defense Evasion"), ("T1003.001",))


def test_an_edited_copy_replaces_its_rule_but_a_new_rule_with_a_copied_id_does_not(tmp_path):
    rules = rule_text("A", "old", id="1"), rule_text("B", "other", id="1"), rule_text("A", "new", id="1")
    loaded = load([write(tmp_path, {"rules.yml": "---\n".join(rules)})])
    assert titles(loaded.detections, "old other") == ["B"]
    assert titles(loaded.detections, "new") == ["A"]
    assert not loaded.faults


def test_the_rules_together_have_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "_MOST_TEXT_SIZE", 15)
    loaded = load([write(tmp_path, {"a.yml": rule_text("A"), "b.yml": rule_text("B")})])
    assert titles(loaded.detections, "frobnicate") == ["A"]
    assert "too many or too large together" in loaded.faults[0]


def test_an_odd_file_name_is_shown_as_one_line_of_text(tmp_path):
    [fault] = load([write(tmp_path, {"a\n\udcff.yml": "["})]).faults
    assert "/a .yml: line 2" in fault


def test_a_path_that_is_not_there_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"gone\.zip: No such file.*sigma update"):
        load([tmp_path / "gone.zip"])


def test_only_changed_files_are_compiled_again_and_a_damaged_cache_is_not_believed(tmp_path, monkeypatch):
    counts, compile_files = [], compilation.compile_files
    monkeypatch.setattr(compilation, "compile_files", lambda files: counts.append(len(files)) or compile_files(files))
    library.shipped_detections()
    counts.clear()
    folder, cache = write(tmp_path / "rules", {"a.yml": rule_text("A"), "b.yml": rule_text("B")}), tmp_path / "cache"
    assert load([folder], cache).detections.digest == load([folder], cache).detections.digest
    write(folder, {"b.yml": rule_text("C")})
    assert titles(load([folder], cache).detections, "frobnicate") == ["A", "C"]
    [file] = cache.iterdir()
    file.write_bytes(file.read_bytes().replace(b"frobnicate", b"frobnicatf"))
    assert titles(load([folder], cache).detections, "frobnicate") == ["A", "C"]
    assert counts == [2, 0, 1, 2]


def test_a_file_that_kills_the_compiler_costs_only_itself_and_is_tried_again(tmp_path, monkeypatch):
    crash = "import os; from rules.sigma import compiler as c; read = c._documents; "
    crash += "c._documents = lambda content: os._exit(9) if b'fatal' in content else read(content); c.main()"
    folder = write(tmp_path / "rules", {"a.yml": rule_text("A"), "b.yml": rule_text("fatal"), "c.yml": rule_text("C")})
    with monkeypatch.context() as patch:
        patch.setattr(compilation, "_PROGRAM", f"import sys; sys.path[:] = sys.argv[1:]; {crash}")
        loaded = load([folder], tmp_path)
    assert titles(loaded.detections, "frobnicate") == ["A", "C"]
    assert "b.yml: the compiler stopped while it read this file (status 9)" in loaded.faults[0]
    assert titles(load([folder], tmp_path).detections, "frobnicate") == ["A", "fatal", "C"]


def test_the_compiler_gives_up_once_all_its_time_is_spent(tmp_path, monkeypatch):
    program = compilation._PROGRAM.replace("; main()", "; sys.modules[main.__module__]._ALL_S = 0; main()")
    monkeypatch.setattr(compilation, "_PROGRAM", program)
    assert "not all of it was read" in load([write(tmp_path, {"a.yml": rule_text()})]).faults[0]


def test_a_start_with_only_our_own_rules_compiles_nothing():
    program = (
        "import subprocess, sys; subprocess.run = None; from rules.sigma.shipped import folders, shipped; "
        "assert all(shipped(folder).rules for folder in folders()); assert 'sigma' not in sys.modules"
    )
    ended = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert not ended.returncode, f"Run `python -m rules.sigma`, and commit what it writes.\n{ended.stderr}"
