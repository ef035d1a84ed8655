"""The command, the service's thread, TLS and `doctor`."""

import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
import requests

from tests.receiver import certificates
from tests.slack_stand_in import ANALYST, buttons_of
from tests.support import Bench, cli, free_port, pc, until
from tests.triage.console.consoles import MIMIKATZ, link_for, named_desk, parts_of, started
from triage.audit.signing import read_certificate
from triage.console.certificates import certificate_files, names
from triage.console.service import ServiceConsole
from triage.service.doctor.console import check_console
from triage.store.sign_ins import CONSOLE_URL


@contextmanager
def running(site):
    console, stop = ServiceConsole(parts_of(site)), threading.Event()
    (thread := threading.Thread(target=console.run, args=(stop,))).start()
    try:
        yield console
    finally:
        stop.set()
        thread.join()


def test_the_command_prints_a_link_first_and_serves_until_it_is_stopped(bench):
    bench.one(started(MIMIKATZ), pc(1))
    assert "is not running" in cli("console", "--link", "--config", bench.config_file, fails=True)
    command = [sys.executable, "-m", "triage", "console", "--config", bench.config_file, "--port", str(free_port())]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        try:
            link, browser = process.stdout.readline().strip(), requests.Session()
            assert link.startswith(url := f"http://127.0.0.1:{command[-1]}/")
            assert browser.get(link).ok
            assert MIMIKATZ in browser.get(f"{url}incidents/1").text
            assert requests.get(link).status_code == 403
            assert browser.post(f"{url}review", data={"group": "1" * 1_100_000}).status_code == 413
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def test_the_service_serves_it_and_slack_gives_its_link(service, slack):
    running = service(slack={"analysts": [ANALYST]}, console={"port": free_port()}).start()
    until(lambda: CONSOLE_URL.read(running.store))
    slack.command("console")
    (button,) = buttons_of(until(lambda: slack.whispers)[0])
    assert "Open incidents" in requests.get(button["url"]).text
    assert "Tuning" in requests.get(cli("console", "--link", "--config", running.config_file).strip()).text
    assert running.stop() == 0
    assert not CONSOLE_URL.read(running.store)


@pytest.mark.parametrize("own_certificate", [False, True])
def test_with_an_address_it_speaks_only_tls(tmp_path, slack, own_certificate):
    settings, trusted = {"address": "127.0.0.1", "port": free_port()}, tmp_path / "site/state/console.pem"
    if own_certificate:
        trusted, both = certificates(tmp_path / "certificates")
        settings |= {"certificate": str(both), "key": str(both)}
    site = named_desk(tmp_path / "site", slack, console=settings)
    with running(site):
        url = until(lambda: CONSOLE_URL.read(site.store))
        # A client that connects and says nothing holds up nobody.
        with socket.create_connection(("127.0.0.1", settings["port"])):
            answer = requests.get(link_for(site, url=url), verify=str(trusted), timeout=8)
        assert url.startswith("https://") and "Open incidents" in answer.text
        cookie = answer.history[0].headers["Set-Cookie"]
        assert cookie.startswith("__Host-") and "Secure" in cookie
        with pytest.raises(requests.ConnectionError):
            requests.get(url.replace("https", "http"))


def test_a_taken_port_is_a_problem_of_health_only_with_an_address(tmp_path, slack, caplog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for address in ("", "127.0.0.1"):
            caplog.clear()
            site = named_desk(tmp_path, slack, console={"address": address, "port": taken.getsockname()[1]})
            with running(site) as console:
                until(lambda: "another program uses that port" in caplog.text)
            assert bool(console.problem) == bool(address)


def test_the_self_signed_certificate_is_kept_until_the_address_changes(tmp_path):
    def made_for(address):
        return read_certificate(certificate_files(Bench(tmp_path, console={"address": address}).config)[0])

    assert made_for("a.example.org") == made_for("a.example.org")
    assert names(made_for("b.example.org"), "B.example.org")
    assert (tmp_path / "state/console.pem").stat().st_mode & 0o077 == 0


def test_doctor_says_what_is_missing(tmp_path):
    def said(**settings):
        return " ".join(each.text for each in check_console(Bench(tmp_path / "site", **settings).config))

    assert "loopback only" in (advice := said(slack={"channel": "C1"})) and "Nobody can sign in" in advice
    _, both = certificates(tmp_path / "certificates")
    own = {"address": "wazuh.example.org", "certificate": str(both), "key": str(both)}
    assert "is not for wazuh.example.org" in said(console=own)
    with pytest.raises(Exception, match="must be the PEM key of"):
        said(console=own | {"key": str(tmp_path / "certificates/ca.key")})
