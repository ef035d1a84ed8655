"""How much of Wazuh's sample alerts their cards show, with each alert on a card of its own."""

import gzip
import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tables import arguments, print_machine, print_table
from triage.privacy.disclosure import disclose
from triage.records import Incident
from triage.summaries.details import fields
from triage.summaries.text import inert
from wazuh_integration.addresses import address
from wazuh_integration.alert import Alert, leaves
from wazuh_integration.parser import parse

# This goes by the field's name alone, and not by the product's table of roles, which is what is being measured.
_SOURCE_FIELD = re.compile(
    r"(src|source|client|remote|rem|caller|actor)[_. ]?(ip|addr)[a-z_]*$|\.(src|ipAddress)$", re.I
)


def card_text(alert: Alert) -> str:
    """The fields in its thread."""
    incident = Incident(1, alert.time, alert.time, host_count=1)
    return "\n".join(inert(f"{label}: {value}", 600) for label, value in fields(incident, disclose(alert)))


def source_addresses(alert: Alert) -> set[str]:
    values = (value for path, value in leaves(alert.fields.get("data"), "data") if _SOURCE_FIELD.search(path))
    return set(filter(None, map(address, values)))


def _share(name: str, results: list[bool]) -> tuple[str, str, str]:
    return name, f"{sum(results):,} of {len(results):,}", f"{sum(results) / len(results):.1%}"


def shares(file: Path) -> Iterator[tuple[str, str, str]]:
    whole: list[tuple[str, bool]] = []
    sources = []
    with gzip.open(file) as lines:
        for line in lines:
            text = card_text(alert := parse(line))
            if json.loads(line)["sample"].get("fixed_text"):
                description = " ".join(alert.description.split())
                whole.append((description, description in text))
            if addresses := source_addresses(alert):
                sources.append(any(known in text for known in addresses))
    damaged = {description for description, is_whole in whole if not is_whole}
    yield _share("Alerts whose fixed description appears whole", [is_whole for _, is_whole in whole])
    yield _share("Different fixed descriptions that always appear whole", [text not in damaged for text in dict(whole)])
    yield _share("Cards that show the source address, where a field holds one", sources)


def cost(words: int) -> tuple[str, str]:
    """The time to redact one alert with a field of that many different words, some of which its description holds."""
    text = " ".join(f"zq{n:x}y" for n in range(words))
    rule = {"id": "1", "level": 5, "description": text[-200:]}
    line = json.dumps({"timestamp": "2026-03-02T00:00:00.000+0000", "rule": rule, "data": {"note": text}})
    alert, start = parse(line.encode()), time.process_time()
    disclose(alert)
    return f"{len(line) / 1000:,.0f} kB", f"{(time.process_time() - start) * 1000:,.0f} ms"


def main() -> None:
    data = arguments(__doc__, data=True).parse_args().data
    print_machine()
    print_table(("Measure", "Count", "Share"), shares(data / "engine/ruleset.json.gz"))
    print_table(("Size of an alert", "CPU time to redact it"), map(cost, (2_000, 20_000, 200_000)))


if __name__ == "__main__":
    main()
