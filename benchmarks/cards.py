"""Whether the card of an attack can be decided at a glance. It reads what `replay --cards` writes.

Each folder holds labelled alerts. An attack card is one that notified, and that holds an alert labelled as a threat.
"""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.tables import arguments, print_table
from model.training.scenarios import THREAT
from triage.learning.datasets import Labels, alerts_file
from wazuh_integration.sources.files import read_lines

# Headlines that name neither a deed nor an object: only a shell, or "a file", with no rule's title after the host.
_VAGUE = re.compile(
    r"( ran (a program|a PowerShell script|(cmd|powershell|pwsh|rundll32)\.exe)"
    r"| (wrote|set|loaded|created|changed|accessed|deleted) an? (file|library|process|registry \w+|directory \w+))"
    r" on [^:]*$"
)
# What must be urgent. This is matched against the raw event, apart from the product's own rules.
_GRAVE = re.compile(
    r"mimikatz|sekurlsa::|lsadump::|rubeus|lazagne|sharphound|secretsdump"
    r"|comsvcs\S*[ ,]+(minidump|#24)|procdump.{0,60}lsass"
    r"|reg(\.exe)?\W+save\W+hk\w+\W+(sam|security)\b|ntdsutil.{0,80}ifm"
    r"|wevtutil(\.exe)?\W+cl\b|clear-eventlog|-disablerealtimemonitoring\W+(true|1)|auditpol.{0,80}(/clear|:disable)",
    re.I,
)
# The same by Wazuh's own tags: dumping credentials, clearing logs, and switching off protection or logging.
_GRAVE_TECHNIQUES = ("T1003", "T1070.001", "T1562.001", "T1562.002")
_GRAVE_FIELDS = ("commandLine", "image", "newProcessName", "sourceImage", "scriptBlockText", "imagePath")


class AttackCard(NamedTuple):
    text: str
    # The raw alerts of its incident, and those of them that are labelled as threats.
    alerts: list[dict]
    threats: list[dict]

    @property
    def headline(self) -> str:
        return self.text.partition("\n")[0].removeprefix("┌ ").removeprefix("URGENT: ")

    @property
    def words(self) -> int:
        """Before the thread, with the buttons."""
        return sum(any(map(str.isalnum, word)) for word in self.text.partition("├")[0].split())

    @property
    def names_the_host(self) -> bool:
        return any(alert["agent"]["name"].lower() in self.headline.lower() for alert in self.threats)

    @property
    def says_what_happened(self) -> bool:
        """Not if it is vague, or if it only repeats the description of a low rule that is tied to no technique."""
        general = (each["rule"] for each in self.alerts if each["rule"]["level"] < 6 and "mitre" not in each["rule"])
        repeats = any(self.headline.startswith(rule["description"].rstrip(".")) for rule in general)
        return not (repeats or _VAGUE.search(self.headline))

    @property
    def must_be_urgent(self) -> bool:
        return any(map(_is_grave, self.threats))

    @property
    def is_urgent(self) -> bool:
        return self.text.startswith("┌ URGENT")


def _is_grave(alert: dict) -> bool:
    event = alert.get("data", {}).get("win", {})
    fields = event.get("eventdata", {})
    tagged = any(name.startswith(_GRAVE_TECHNIQUES) for name in alert["rule"].get("mitre", {}).get("id", ()))
    return tagged or "logFileCleared" in event or any(_GRAVE.search(fields.get(name, "")) for name in _GRAVE_FIELDS)


def attack_cards(folder: Path) -> Iterator[AttackCard]:
    with TemporaryDirectory() as scratch:
        decided, drawn = Path(scratch, "decisions"), Path(scratch, "cards")
        replay = ["triage", "replay", alerts_file(folder), "--decisions", decided, "--cards", drawn]
        subprocess.run([sys.executable, "-m", *replay], check=True, capture_output=True)
        decisions = list(map(json.loads, decided.read_text("utf-8").splitlines()))
        texts = re.findall(r"(?ms)^┌.*?^└", drawn.read_text("utf-8"))
    labels, alerts, threats = Labels(folder), defaultdict(list), defaultdict(list)
    for line, decision in zip(read_lines([alerts_file(folder)]), decisions, strict=True):
        label, _ = labels.take(decision["id"])
        if decision["incident"]:
            alerts[decision["incident"]].append(alert := json.loads(line))
            threats[decision["incident"]] += [alert] * (label == THREAT)
    notified = {decision["incident"] for decision in decisions if decision["notified"]}
    for text in texts:
        number = int(re.search(r"├ Details of incident (\d+)", text)[1])
        if number in notified and threats[number]:
            yield AttackCard(text, alerts[number], threats[number])


def _share(results: list[bool]) -> str:
    return f"{sum(results)} of {len(results)}" + (f" ({sum(results) / len(results):.0%})" if results else "")


def _row(name: str, cards: list[AttackCard]) -> tuple[object, ...]:
    clear = _share([card.names_the_host and card.says_what_happened for card in cards])
    words = [card.words for card in cards]
    return name, clear, median(words), max(words), _share([card.is_urgent for card in cards if card.must_be_urgent])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--write", type=Path, help="also write the attack cards into this file, for reading")
    options = parser.parse_args()
    found = {f"{folder.parent.name}/{folder.name}": list(attack_cards(folder)) for folder in options.folders}
    everything = [card for cards in found.values() for card in cards]
    header = (
        "Alerts",
        "Headline names the host and the deed",
        "Median words",
        "Most words",
        "Grave cards that are urgent",
    )
    print_table(header, (_row(name, cards) for name, cards in (found | {"All": everything}).items() if cards))
    calm = (card for card in everything if card.must_be_urgent and not card.is_urgent)
    rules = Counter(rule for card in calm for rule in {each["rule"]["id"] for each in card.threats if _is_grave(each)})
    print_table(("Wazuh's rule", "Grave cards that are not urgent"), rules.most_common())
    if options.write:
        options.write.write_text("".join(f"{card.text}\n" for card in everything), "utf-8")


if __name__ == "__main__":
    main()
