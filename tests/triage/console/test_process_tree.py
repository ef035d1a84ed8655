import re

from tests.support import T0, pc
from tests.triage.console.consoles import MIMIKATZ, Client, named_desk, started
from tests.triage.reports.sites import QUIET, chatter
from triage.console.process_tree import process_trees
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.scenarios.library import Target, alerts_of, attack_named
from wazuh_integration.alert import Host


def drawn(decisions, *chosen):
    rows = process_trees(decisions, {decisions[n].seq for n in chosen})
    return [f"{'-' * depth}{node.name}" for depth, node in rows]


def run(bench, *bodies):
    return bench.feed([raised(body, pc(1), T0 + n) for n, body in enumerate(bodies)])


def test_sysmons_guids_make_a_tree_of_an_alerts_ancestors_and_descendants(bench):
    target = Target(Host("101", "pc-1"), "anna", "10.0.0.9")
    decisions = bench.feed(list(alerts_of(attack_named("Kerberos tickets are stolen"), target, T0)))
    line = ["OUTLOOK.EXE", "-mshta.exe", "--powershell.exe"]
    assert drawn(decisions, 1) == [*line, "---cmd.exe", "----net.exe", "---Rubeus.exe"]
    assert drawn(decisions, -1) == [*line, "---Rubeus.exe"]


def created(name, pid, parent, parent_pid):
    details = {"newProcessName": name, "newProcessId": pid, "parentProcessName": parent, "processId": parent_pid}
    return alerts.windows(67027, 3, "A process was created.", 4688, commandLine=f"{name} {parent}", **details)


def test_a_process_that_both_sysmon_and_the_security_log_tell_of_is_drawn_once(bench):
    def logged(name, pid, parent, parent_pid):
        ids = {"processId": pid, "processGuid": name + parent, "parentProcessId": parent_pid}
        own = {"image": name, "parentImage": parent, "parentProcessGuid": parent, "commandLine": f"{name} {parent}"}
        return alerts.windows(61603, 3, "Process creation", 1, **ids, **own)

    decisions = run(
        bench,
        created("cmd.exe", "0x10", "winword.exe", "0x4"),
        created("net.exe", "0x14", "cmd.exe", "0x10"),
        logged("net.exe", "20", "cmd.exe", "16"),
        created("ping.exe", "0x18", "cmd.exe", "0x10"),
        logged("ping.exe", "24", "explorer.exe", "8"),
    )
    assert drawn(decisions, 0, 2) == ["winword.exe", "-cmd.exe", "--net.exe", "--ping.exe"]
    assert drawn(decisions, 4) == ["explorer.exe", "-ping.exe"]


def test_a_process_id_of_the_security_log_stands_for_the_latest_process_that_had_it(bench):
    decisions = run(
        bench,
        created("cmd.exe", "0x10", "explorer.exe", "0x4"),
        created("cmd.exe", "0x10", "winword.exe", "0x8"),
        created("net.exe", "0x14", "cmd.exe", "0x10"),
    )
    assert drawn(decisions, 2) == ["winword.exe", "-cmd.exe", "--net.exe"]


def test_ids_that_form_a_circle_are_drawn_once(bench):
    def process(own, parent):
        return started(own, own, processGuid=own, parentProcessGuid=parent, parentImage=parent)

    decisions = run(bench, process("a.exe", "b.exe"), process("b.exe", "a.exe"), process("c.exe", "c.exe"))
    assert drawn(decisions, 0, 1) == ["b.exe", "-a.exe"]
    assert drawn(decisions, 2) == ["c.exe", "-c.exe"]


def test_the_page_finds_a_hidden_ancestor_behind_many_other_alerts(tmp_path, slack):
    site = named_desk(tmp_path, slack, **QUIET)
    shell = started("cmd /k", level=3, processId="8", parentImage="C:\\\\WINWORD.EXE", parentProcessId="4")
    shell["rule"]["groups"].append("chatter")
    site.feed([raised(shell, pc(1), T0), *(chatter("ab"[n % 2], agent=pc(1), time=T0 + n) for n in range(60))])
    site.one(started(MIMIKATZ, "mimikatz.exe", parentImage="C:\\\\cmd.exe", parentProcessId="8"), pc(1), T0 + 99)
    assert re.search("WINWORD.EXE 4 cmd.exe 8 .* cmd /k mimikatz.exe", Client(site).read("/incidents/1", "processes"))
