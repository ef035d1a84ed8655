"""Serves metrics and health over HTTP, and sends systemd its notifications."""

import json
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from foundation.errors import InputError
from triage.store import TOTALS, Store
from triage.store.marks import LAST_INCIDENT
from triage.store.webhooks import WebhookQueue


def notify_systemd(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as channel:
            channel.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)


def health_registry(problems: Callable[[], list[str]]) -> CollectorRegistry:
    """The metrics that need no state."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    healthy = Gauge("wazuh_triage_healthy", "1 while there is no problem", registry=registry)
    healthy.set_function(lambda: not problems())
    return registry


class Metrics(Collector):
    def __init__(self, store: Store, problems: Callable[[], list[str]]) -> None:
        self._store, self.registry = store, health_registry(problems)
        self.registry.register(self)
        self.batches = Histogram(
            "wazuh_triage_batch_seconds", "Time to decide and store a batch", registry=self.registry
        )

    def collect(self) -> Iterator[Metric]:
        totals = self._store.totals()
        alerts = CounterMetricFamily("wazuh_triage_alerts", "Alerts since the state was created", labels=["outcome"])
        for outcome in TOTALS:
            alerts.add_metric([outcome], totals[outcome])
        yield alerts
        yield CounterMetricFamily(
            "wazuh_triage_incidents", "Incidents, with listed ones", LAST_INCIDENT.read(self._store)
        )
        yield CounterMetricFamily(
            "wazuh_triage_actions", "Verdicts, notes and other actions", self._store.actions.count()
        )
        yield GaugeMetricFamily("wazuh_triage_pending", "Slack calls still owed", totals["pending"])
        yield GaugeMetricFamily(
            "wazuh_triage_webhooks_pending", "Webhook events still owed", WebhookQueue(self._store).pending()
        )
        yield GaugeMetricFamily("wazuh_triage_state_bytes", "Size of the database", self._store.retention.used_bytes())


class Endpoint:
    def __init__(self, listen: str, port: int, problems: Callable[[], list[str]], registry: CollectorRegistry) -> None:
        class Handler(BaseHTTPRequestHandler):
            timeout = 2

            def do_GET(self) -> None:
                status, kind, body = 404, "text/plain", b"Try /health or /metrics\n"
                if self.path == "/metrics":
                    status, kind, body = 200, CONTENT_TYPE_LATEST, generate_latest(registry)
                elif self.path == "/health":
                    found = problems()
                    body = json.dumps({"healthy": not found, "problems": found}).encode()
                    status, kind = 503 if found else 200, "application/json"
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: Any) -> None:
                """A scrape every few seconds is not worth a line."""

        try:
            self._server = HTTPServer((listen, port), Handler)
        except OSError as error:
            raise InputError(
                f"No metrics on {listen}:{port}: {error.strerror}. Change `metrics_port` or `metrics_listen`."
            ) from None
        self._server.timeout = 0.5

    def run(self, stop: threading.Event) -> None:
        with self._server:
            while not stop.is_set():
                self._server.handle_request()
