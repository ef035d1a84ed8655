"""A site as release 0.2.0 stored it, from synthetic alerts. Never make the files in `format_8` anew.

`site.tar.xz` holds the config and its files, the state (format 8) and, in `bundle`, the site model that was promoted
by hand (format 2). `backup` is that release's backup of the same site (format 2). The site ran for 28 days, and holds
the raw alerts of the last seven. `next_day.jsonl` has the alerts of day 29, each with the verdict that it should get.

The rule `slack-1` hides one command, and `slack-2` all that the host `kiosk` reports, whose logs are cleared daily.
The host `print` is silenced for the first 44 hours after `END`. One alert waits in the spool.
"""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

FORMAT_8 = Path(__file__).with_name("format_8")
PASSPHRASE = {"WAZUH_TRIAGE_PASSPHRASE": "correct horse battery"}
END = 1_772_409_600.0 + 28 * 86400
TOTALS = {"forwarded": 172, "suppressed": 240, "rejected": 1, "duplicates": 0, "pending": 2}
PROMOTED = "5a7743dffd3a"
# Incidents. The two attacks have recurred daily for ten days or more, and nobody has answered their cards.
FALSE_ALARM, EXPECTED, EXPECTED_TAMPERING, THREAT, UNANSWERED, CARDS_OWED = 18, 21, 27, 33, (24, 30), (46, 47)


class Expected(NamedTuple):
    what: str
    forwarded: bool
    line: bytes


def unpack(folder):
    """Returns the config file. Nothing has opened the state yet."""
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xJf", FORMAT_8 / "site.tar.xz", "-C", folder], check=True)
    return folder / "config.yaml"


def next_day():
    rows = map(json.loads, (FORMAT_8 / "next_day.jsonl").read_text().splitlines())
    return [Expected(row["what"], row["verdict"] == "forward", json.dumps(row["alert"]).encode()) for row in rows]
