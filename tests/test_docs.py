"""The manual against the code: its links, paths, tables and examples."""

import json
import re
import subprocess
import sys
from configparser import ConfigParser
from functools import cache

import click
import msgspec
import pytest
import yaml

from model.bundle import FORMAT as BUNDLE_FORMAT
from model.bundle import load_bundle
from rules.attack_kinds import AttackKinds
from rules.detections.fields import ROLE_FIELDS
from rules.match_keys import CHOICES, NAMED_KEYS
from slack_bot.handlers.slash_commands import _USAGE
from tests.support import ROOT, T0, WEB, cli
from triage.cli import main
from triage.config import Config, load_config
from triage.reasons import Reason
from triage.reports.hidden import _COLUMNS
from triage.scenarios import alerts
from triage.scenarios.library import attacks
from wazuh_integration.roles.table import Source, site_table

PACKAGES = ("benchmarks", "docs", "foundation", "model", "rules", "slack_bot", "triage", "wazuh_integration")
PAGES = sorted([*ROOT.glob("*.md"), *(page for name in PACKAGES for page in (ROOT / name).rglob("*.md"))])
# The changelog also speaks of what is gone.
CURRENT = [page for page in PAGES if page.name != "CHANGELOG.md"]
REFERENCE, ROLES, SIGMA = "docs/reference.md", "wazuh_integration/roles/README.md", "rules/sigma/README.md"


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def read(page):
    return (ROOT / page).read_text()


def prose(page):
    return re.sub(r"(?s)```.*?```", "", read(page))


def examples(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", read(page))


def code_in(text):
    return re.findall(r"`([^`]+)`", text)


def table(page, header):
    """The rows of the table whose header starts with this text, each as a list of cells."""
    (rows,) = re.findall(rf"(?m)^\| {re.escape(header)}.*\n\|[-|]+\n((?:\|.*\n)+)", read(page))
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows.splitlines()]


def names(page, header):
    return [name for row in table(page, header) for name in code_in(row[0])]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(folder, link):
    path, _, anchor = link.partition("#")
    return (folder / path).exists() and (not anchor or anchor in anchors(folder / path))


@each(PAGES)
def test_every_link_leads_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page))
    own = [page.name + link if link.startswith("#") else link for link in links]
    assert [link for link in own if not leads_somewhere(page.parent, link)] == []


@each(CURRENT)
def test_every_path_and_module_exists(page):
    text, top = read(page), "|".join((*PACKAGES, "tests"))
    paths = re.findall(rf"(?<![\w/.-])(?:{top})/[\w/.*-]*[\w*]", re.sub(r"\]\([^)]*\)", "", text))
    modules = [module.replace(".", "/") for module in re.findall(rf"-m ((?:{top})\.[\w.]*\w)", text)]
    assert [path for path in paths if not any(ROOT.glob(path))] == []
    assert [module for module in modules if not (ROOT / module).is_dir() and not (ROOT / f"{module}.py").exists()] == []


def test_the_code_names_only_pages_that_exist():
    sources = [ROOT / "install.sh", *(path for name in PACKAGES for path in (ROOT / name).rglob("*"))]
    texts = [path.read_text() for path in sources if path.suffix in (".py", ".yaml", ".html", ".txt", ".sh")]
    named = {link for text in texts for link in re.findall(rf"\b(?:{'|'.join(PACKAGES)})/[\w/]+\.md(?:#[\w-]+)?", text)}
    assert "docs/install.md" in named
    assert [link for link in named if not leads_somewhere(ROOT, link)] == []


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in read("README.md")] == []
    everything = "".join(map(read, PAGES))
    assert [each.name for each in (ROOT / "docs/pictures").iterdir() if f"pictures/{each.name}" not in everything] == []


@cache
def commands():
    """The long options of each command, by its whole name."""

    def below(group):
        context = click.Context(group)
        for name in group.list_commands(context):
            command = group.get_command(context, name)
            if isinstance(command, click.Group):
                yield from ((f"{name} {inner}", options) for inner, options in below(command))
            else:
                yield name, {option for each in command.params for option in (*each.opts, *each.secondary_opts)}

    return dict(below(main))


def test_the_table_of_commands_has_exactly_the_real_ones():
    assert sorted(names(REFERENCE, "Command | Does")) == sorted(commands())


@each(CURRENT)
def test_every_command_line_has_a_real_command_and_real_options(page):
    lines = [line.partition(" #")[0] for example in examples(page, "sh") for line in example.splitlines()]
    for line in (*lines, *code_in(prose(page))):
        _, is_ours, rest = f" {line}".rpartition(" wazuh-triage ")
        words = (rest if is_ours else line).split()
        name = next((name for name in (" ".join(words[:2]), *words[:1]) if name in commands()), None)
        assert name or not is_ours or rest == "…", line
        if name:
            assert {word for word in words if word.startswith("--")} <= commands()[name], line


def test_the_table_of_the_installer_has_exactly_its_options():
    said = subprocess.check_output(
        [sys.executable, "-c", "from wazuh_integration.installer.command import main; main()", "--help"],
        cwd=ROOT,
        text=True,
    )
    documented = {name.split()[0] for name in names("docs/install.md", "Option of `install.sh`")}
    assert documented == set(re.findall(r"--[a-z-]+", said.partition("\n\n")[0]))


def test_every_slash_command_is_documented():
    real = {name.split()[0] for line in _USAGE for name in line.partition(":")[0].split(", ")}
    in_table = {name.split()[0] for name in names("docs/analysts.md", "`/triage")}
    assert in_table | set(re.findall(r"/triage (\w+)", "".join(map(read, CURRENT)))) == real


def config_keys(record, prefix=""):
    """Each key with its default, which is None for one that has none."""
    for field in record.fields:
        kind, name = getattr(field.type, "types", [field.type])[0], prefix + field.encode_name
        if hasattr(kind, "fields"):
            yield from config_keys(kind, f"{name}.")
        elif hasattr(getattr(kind, "item_type", None), "fields"):
            yield from config_keys(kind.item_type, f"{name}[].")
        else:
            yield name, None if field.default in (msgspec.NODEFAULT, "", ()) else field.default


def test_the_table_of_config_keys_has_exactly_the_real_keys_and_defaults():
    documented = {}
    for keys, defaults, _ in table(REFERENCE, "Key | Default"):
        first, *others = code_in(keys)
        whole = [first, *(first.rpartition(".")[0] + key if key.startswith(".") else key for key in others)]
        values = [yaml.safe_load(value) for value in code_in(defaults)] or [None] * len(whole)
        documented.update(zip(whole, values, strict=True))
    assert documented == dict(config_keys(msgspec.inspect.type_info(Config)))


def test_the_tables_of_findings_and_reasons_have_exactly_the_real_codes():
    documented = [*names(REFERENCE, "Finding |"), *names(REFERENCE, "Reason of a suppressed alert")]
    only_stored = code_in(re.search(r"Alerts that earlier releases stored.*", read(REFERENCE))[0])
    assert sorted(documented + only_stored) == sorted(reason.code for reason in Reason)


def test_the_table_of_rule_keys_has_exactly_the_real_keys_and_choices():
    header = "Key | Meaning"
    assert set(names(REFERENCE, header)) == {*NAMED_KEYS, "description", "location", "full_log"}
    for key, choices in CHOICES.items():
        assert [code_in(meaning) for keys, meaning in table(REFERENCE, header) if key in code_in(keys)] == [choices]


def test_the_tables_for_a_sites_own_logs_and_sigma_rules_have_exactly_the_real_fields():
    assert {*names(ROLES, "Key |"), *names(ROLES, "Role |")} == set(Source.__struct_fields__)
    assert {field.strip("`"): meaning for field, meaning in table(SIGMA, "Field |")} == ROLE_FIELDS


def test_the_output_for_programs_has_exactly_the_documented_fields(tmp_path):
    documented = {code_in(option)[0]: set(code_in(fields)) for option, fields in table(REFERENCE, "Option | Writes")}
    (tmp_path / "alerts.json").write_bytes(alerts.raised(alerts.sudo("deploy", "/bin/bash"), WEB, T0))
    cli("replay", tmp_path / "alerts.json", "--decisions", tmp_path / "out")
    assert documented["replay --decisions"] - {"forward", "suppress"} == set(json.loads(read(tmp_path / "out")))
    assert documented["hidden --csv"] == set(_COLUMNS)


def test_every_example_of_a_file_loads(tmp_path):
    file, tried = tmp_path / "example.yaml", set()
    for text in (text for page in CURRENT for text in examples(page, "yaml")):
        file.write_text(text)
        kind = next((key for key in ("logsource", "sources", "expires", "when") if f"{key}:" in text), "config")
        tried.add(kind)
        {
            "logsource": lambda: cli("sigma", "check", file),
            "sources": lambda: site_table(file),
            "expires": lambda: cli("rules", "check", file),
            "when": lambda: AttackKinds(file),
            "config": lambda: load_config(file),
        }[kind]()
    assert len(tried) == 5


def test_versions_and_counts_are_the_real_ones():
    setup, manifest = ConfigParser(), load_bundle().manifest
    setup.read(ROOT / "setup.cfg")
    assert re.search(r"(?m)^## (.*)", read("CHANGELOG.md"))[1] == setup["metadata"]["version"]
    formats = {what: int(version) for what, version, _ in table("docs/development.md", "What | Version")}
    assert formats["Model bundle"] == BUNDLE_FORMAT
    card = read("docs/model.md")
    assert f"last {manifest.settings.window} alerts, with {len(manifest.features)} " in card
    assert f"The threshold is {manifest.threshold:g}." in card
    assert f"decides {len(attacks())} synthetic attacks" in read("docs/leads.md")
