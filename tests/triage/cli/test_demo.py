import os
import pty
import re
import signal
import subprocess
import sys

import requests

from tests.support import T0, cli, pc, warned
from triage.scenarios.alerts import raised


def test_on_a_terminal_it_shows_a_few_cards_and_serves_the_console_with_process_trees():
    terminal, its_end = pty.openpty()
    with subprocess.Popen([sys.executable, "-m", "triage", "demo"], stdin=its_end, stdout=its_end) as process:
        os.close(its_end)
        try:
            said = ""
            with os.fdopen(terminal, encoding="utf-8") as lines:
                while not (link := re.search(r"(http://127.0.0.1:\d+)/sign-in/\S+", said)):
                    said += lines.readline()
                browser = requests.Session()
                queue = browser.get(link[0]).text
                pages = [browser.get(link[1] + path).text for path in re.findall(r'href="(/incidents/\d+)"', queue)]
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert said.startswith("This data is synthetic") and said.count("┌") == 4
    assert "Planted attacks that reached a card: 10 of 10 (4.7%" in said
    trees = [page.partition('id="processes"')[2].partition("</section>")[0] for page in pages]
    assert any(re.search("OUTLOOK.EXE.*mshta.exe.*powershell.exe.*Rubeus.exe", tree, re.DOTALL) for tree in trees)


def test_without_a_terminal_it_ends_by_itself_and_can_show_all_its_cards():
    lines = b"\n".join(raised(warned(n), pc(n), T0 + 3600 * n) for n in range(14))
    assert [cli("demo", "-", *options, input=lines).count("┌") for options in ([], ["--all"])] == [12, 14]
