"""The calls to the indexer, against canned answers and against a real OpenSearch."""

import json
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import requests
import urllib3

from tests.receiver import certificates
from tests.slack_stand_in import text_of
from tests.support import WEB, cli, until
from tests.wazuh_integration.test_parser import FINDING
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from wazuh_integration.sources.indexer import IndexerSource
from wazuh_integration.sources.opensearch import Indexer, IndexerError

PREFIX = Path(os.environ.get("OPENSEARCH_PREFIX", "/var/tmp/wazuh-triage-opensearch"))


@contextmanager
def answering(status, answer, certificate=None):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"
        server.shutdown()


WHOLE = {"_shards": {"total": 3, "successful": 3}, "aggregations": {"times": {"buckets": [{"key": 0, "doc_count": 7}]}}}


@pytest.mark.parametrize(
    ("status", "answer", "cause"),
    [
        (200, WHOLE | {"timed_out": True}, "partial"),
        (200, WHOLE | {"_shards": {"total": 3, "successful": 2, "failed": 0}}, "partial"),
        (401, {}, "INDEXER_PASSWORD"),
        (503, {}, "HTTP 503"),
        (200, [], "cannot be read"),
        (200, {"status": "ok"}, "does not answer like OpenSearch"),
        (200, WHOLE | {"aggregations": {"times": 1}}, "does not answer like OpenSearch"),
    ],
)
def test_what_is_not_a_whole_answer_is_a_failure(status, answer, cause):
    with answering(status, answer) as url, pytest.raises(IndexerError, match=cause):
        Indexer(url, "wazuh-alerts-*").counts(0, 1000)


def test_tls_is_verified_against_wazuh_s_own_authority_under_the_defaults_of_python_3_13(tmp_path, monkeypatch):
    usual = urllib3.connection.create_urllib3_context

    def strict(**options):
        context = usual(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(urllib3.connection, "create_urllib3_context", strict)
    (authority, server), (stranger, _) = certificates(tmp_path / "own"), certificates(tmp_path / "other")
    with answering(200, WHOLE, server) as url:
        assert Indexer(url, "i", ca_file=authority).counts(0, 1000) == {0: 7}
        for address, ca_file in ((url, ""), (url, stranger), (url.replace("127.0.0.1", "localhost"), authority)):
            with pytest.raises(IndexerError, match="not trusted"):
                Indexer(address, "i", ca_file=ca_file).counts(0, 1000)


@pytest.fixture(scope="module")
def opensearch():
    home = PREFIX / "libexec/opensearch"
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        port, transport = first.getsockname()[1], second.getsockname()[1]
    with TemporaryDirectory() as name:
        folder, user = Path(name), {}
        shutil.copytree(home / "config", folder / "config")
        (folder / "config/jvm.options").write_text(
            "-Xms512m\n-Xmx512m\n-Djava.security.manager=allow\n-XX:TieredStopAtLevel=1\n"
        )
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            subprocess.run(["chown", "-R", "nobody", folder], check=True)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": transport,
        }
        settings |= {
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            # Wazuh's 400 daily indices have four times as many shards as the usual limit, and so have the test's.
            "search.max_open_pit_context": 6,
            "search.max_open_scroll_context": 6,
        }
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(PREFIX / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
        }
        command = [home / "bin/opensearch", *(f"-E{key}={value}" for key, value in settings.items())]
        with subprocess.Popen(command, env=environment, cwd=folder, **user) as server, requests.Session() as session:
            session.trust_env, url = False, f"http://127.0.0.1:{port}"

            def is_up():
                assert server.poll() is None
                with socket.socket() as probe:
                    return (
                        probe.connect_ex(("127.0.0.1", port)) == 0
                        and session.get(f"{url}/_cluster/health?wait_for_status=yellow").ok
                    )

            try:
                until(is_up, 120)
                yield url, session
            finally:
                server.kill()


def index(opensearch, name, documents):
    url, session = opensearch
    session.put(
        f"{url}/{name}",
        json={
            "settings": {"number_of_shards": 3, "number_of_replicas": 0},
            "mappings": {"dynamic": False, "properties": {"@timestamp": {"type": "date"}}},
        },
    )
    body = "".join(f'{{"index": {{}}}}\n{json.dumps(document)}\n' for document in documents)
    assert not session.post(
        f"{url}/{name}/_bulk?refresh=true", body, headers={"Content-Type": "application/x-ndjson"}
    ).json()["errors"]


def documents(count, time):
    made = (json.loads(raised(alerts.antivirus_update(), WEB, time)) for _ in range(count))
    return [fields | {"@timestamp": fields["timestamp"]} for fields in made]


@pytest.mark.indexer
def test_the_service_reads_alerts_and_findings_paged_late_and_across_a_restart(opensearch, service, slack):
    # Old indices, which are not read.
    for day in range(10, 18):
        index(opensearch, f"wazuh-alerts-4.x-{day}", documents(150, time.time() - day * 86400))
    running = service(indexer={"url": opensearch[0], "poll_seconds": 0.2}).start()
    time.sleep(1)
    assert running.status()["healthy"]
    # More than two pages, all in one millisecond, and one alert from next year.
    index(
        opensearch,
        "wazuh-alerts-4.x-a",
        documents(2500, time.time()) + documents(1, time.time() + 3e7) + documents(5, time.time() - 40 * 86400),
    )
    until(lambda: running.decided() == 2501)
    late = datetime.fromtimestamp(time.time() - 300, timezone.utc).isoformat(timespec="milliseconds")
    index(opensearch, "wazuh-findings-v5-security", [FINDING | {"@timestamp": late}])
    until(lambda: any("SSH failure" in text_of(card) for card in slack.cards))
    assert running.status()["duplicates"] == 0
    assert "Erika" not in slack.everything

    assert "ok      indexer" in cli("doctor", "--config", running.config_file, fails=True)

    index(opensearch, "wazuh-alerts-4.x-a", documents(3, time.time() - 23 * 3600))
    until(lambda: running.decided() == 2505)
    running.stop()
    index(opensearch, "wazuh-alerts-4.x-b", documents(10, time.time()) + documents(2, time.time() - 20 * 3600))
    running.start()
    until(lambda: running.decided() == 2517)
    assert running.status()["healthy"]


@pytest.mark.indexer
def test_a_pattern_without_an_index_and_a_data_stream_are_read(opensearch):
    url, session = opensearch
    source = IndexerSource(Indexer(url, "stream-*"), 1, 600)
    assert not [line for lines, _ in source.poll() for line in lines]
    session.put(f"{url}/_index_template/stream", json={"index_patterns": ["stream-*"], "data_stream": {}})
    stamped = {"@timestamp": datetime.now(timezone.utc).isoformat(timespec="milliseconds")}
    assert session.post(f"{url}/stream-security/_doc?refresh=true", json=stamped).ok
    assert [json.loads(line)["_source"] for lines, _ in source.poll() for line in lines] == [stamped]


def test_a_hit_without_its_place_in_the_order_is_a_failure():
    answer = WHOLE | {"hits": {"hits": [{"_index": "wazuh-alerts", "_id": "a"}]}}
    with answering(200, answer) as url, pytest.raises(IndexerError, match="does not answer like OpenSearch"):
        Indexer(url, "wazuh-alerts-*").latest()
