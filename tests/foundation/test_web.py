import socket
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from foundation.web import Client, NoAnswer, NotAccepted, proxy_for
from slack_bot.client import Slack
from tests.receiver import Receiver, certificates
from triage.config import Config, Heartbeat, Secrets, Webhook
from triage.service import heartbeat
from triage.webhooks.destination import Destination


@contextmanager
def serving(pages):
    """`pages` gives each path's status, headers and body. A status of None hangs up."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = pages[self.path]
            if status:
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def python_3_13(monkeypatch):
    usual = ssl.create_default_context

    def strict(*arguments, **options):
        context = usual(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)


def test_a_private_authority_without_key_usage_is_trusted_by_every_caller(tmp_path, python_3_13):
    authority, certificate = certificates(tmp_path / "own")
    with Receiver(certificate) as server:
        Destination(Webhook(server.url, ca_file=authority), Secrets(), "webhooks[0]").send("1", b"{}", 0)
        heartbeat.Heartbeat(Heartbeat(server.url, ca_file=authority), Secrets(), list, lambda: 0).beat_if_due()
        assert len(server.requests) == 2
        context = Slack("", Config().slack.api_url, ca_file=authority).web.ssl
        address = ("127.0.0.1", int(server.url.rpartition(":")[2]))
        with socket.create_connection(address) as plain, context.wrap_socket(plain, server_hostname=address[0]) as tls:
            assert tls.getpeercert()


def test_another_authority_or_another_name_is_refused_before_anything_is_sent(tmp_path):
    (authority, certificate), (stranger, _) = certificates(tmp_path / "own"), certificates(tmp_path / "other")
    with Receiver(certificate) as server:
        by_name = server.url.replace("127.0.0.1", "localhost")
        for url, ca_file in ((server.url, ""), (server.url, stranger), (by_name, authority)):
            with pytest.raises(NoAnswer) as caught:
                Client(ca_file).call("GET", url)
            assert (caught.value.untrusted, caught.value.may_have_arrived) == (True, False)
        assert not server.requests


def test_a_failure_says_whether_the_request_may_have_arrived_and_quotes_no_address():
    with serving({"/secret": (None, {}, b"")}) as url, pytest.raises(NoAnswer) as hung_up:
        Client().call("GET", f"{url}/secret")
    with pytest.raises(NoAnswer) as refused:
        Client().call("GET", f"{url}/secret")
    assert (str(hung_up.value), hung_up.value.may_have_arrived) == ("RemoteDisconnected", True)
    assert (str(refused.value), refused.value.may_have_arrived) == ("ConnectionRefusedError", False)


def test_only_a_download_follows_redirects_and_it_has_limits():
    pages = {
        "/moved": (302, {"Location": "/file"}, b""),
        "/file": (200, {}, b"x" * 100),
        "/circle": (302, {"Location": "/circle"}, b""),
        "/local": (302, {"Location": "file:///rules.zip"}, b""),
        "/gone": (404, {}, b""),
    }
    with serving(pages) as url:
        assert Client().call("GET", f"{url}/moved").status == 302
        assert Client().download(f"{url}/moved", 100) == b"x" * 100
        for path, cause in (("file", "more than 99"), ("circle", "too many"), ("local", "https"), ("gone", "404")):
            with pytest.raises(NotAccepted, match=cause):
                Client().download(f"{url}/{path}", 99)


def test_the_proxy_of_the_environment_is_not_for_loopback_or_for_excepted_names(monkeypatch):
    monkeypatch.setenv("https_proxy", "proxy.invalid:3128")
    monkeypatch.setenv("no_proxy", "inside.invalid")
    assert proxy_for("https://hooks.invalid/") == "http://proxy.invalid:3128"
    assert proxy_for("https://inside.invalid/") == proxy_for("https://127.0.0.1/") == ""
