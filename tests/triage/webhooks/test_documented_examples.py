import json
import re
import subprocess
import sys

import msgspec
import yaml
from prometheus_client import generate_latest

from tests.support import ROOT, T0
from triage.scenarios import alerts
from triage.service.monitoring import Metrics
from triage.webhooks.events import Event
from triage.webhooks.wazuh_events import write_back


def test_the_example_event_has_exactly_the_real_fields():
    text = re.search(r"shows every field:\s+```json\n(.*?)```", (ROOT / "docs/integrations.md").read_text(), re.S)[1]
    assert json.loads(msgspec.json.encode(msgspec.json.decode(text, type=Event))) == json.loads(text)


def test_the_active_response_blocks_a_confirmed_outside_source_until_its_timeout(bench, tmp_path):
    # The address is only ever written to a file. Those that are reserved for examples do not count as global.
    bench.judge(
        bench.one(alerts.web_scan("192.0.0.9") | {"rule": {"id": "100001", "level": 13}}, time=T0).incident, "threat"
    )
    write_back(bench.store, bench.config.state)
    verdict = json.loads((bench.config.state / "wazuh-triage-events.json").read_text().splitlines()[-1])
    blocked = tmp_path / "blocked.txt"

    def respond(command, data):
        message = {"command": command, "parameters": {"extra_args": [str(blocked)], "alert": {"data": data}}}
        given = f'{json.dumps(message)}\n{{"command": "continue"}}\n'
        subprocess.run([sys.executable, ROOT / "docs/block-threat.py"], input=given, text=True, check=True)
        return blocked.read_text()

    assert respond("add", verdict) == "192.0.0.9\n"
    assert respond("add", {"wazuh_triage": {"source_ip": "10.20.0.4"}}) == "192.0.0.9\n"
    assert respond("delete", verdict) == ""


def test_the_prometheus_rules_and_the_manual_name_real_metrics(bench):
    served = set(
        re.findall(r"(?m)^# TYPE (wazuh_triage_\w+)", generate_latest(Metrics(bench.store, list).registry).decode())
    )
    (group,) = yaml.safe_load((ROOT / "docs/prometheus-rules.yaml").read_text())["groups"]
    assert (
        served >= {name for rule in group["rules"] for name in re.findall(r"wazuh_triage_\w+", rule["expr"])} != set()
    )
    documented = set(re.findall(r"wazuh_triage_\w+", (ROOT / "docs/operations.md").read_text()))
    assert documented == {name for name in served if not name.endswith("_created")}
