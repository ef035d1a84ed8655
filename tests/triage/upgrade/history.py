"""The synthetic history behind tests/triage/format_1_weeks, which the first release decided.

It ran for 46 days, and holds the raw alerts of the last seven. Nothing here may change: the tests play its next days.
"""

from triage.scenarios import alerts
from triage.scenarios.alerts import Agent

START, DAY, HOUR = 1_772_409_600.0, 86400, 3600
DAYS = 46
END = START + DAYS * DAY
WEB, DATABASE, LAB, PACS, MAIL, BUILD, FILES, GATE = (
    Agent(f"0{10 + n}", name, f"10.0.0.{10 + n}")
    for n, name in enumerate(("web", "database", "lab", "pacs", "mail", "build", "files", "gate"))
)
PCS = [Agent(f"{100 + n}", f"pc-{n}", f"10.30.0.{n + 1}") for n in range(4)]
MANAGER = Agent("000", "manager", "wazuh-aws")

UPDATE = alerts.file_changed("/etc/mtab")
# The first release's network scored this as an attack every day, and nobody answered.
ADMINISTRATION = alerts.sudo("anna", "/usr/bin/apt-get update")
WEEKLY = alerts.event(100200, 5, "Archive tape was ejected", "custom")
CHRONIC = alerts.event(100300, 13, "Imaging console started its viewer", "custom")
# A lead rejected both as routine. The second had stopped before the raw alerts begin.
COPY, OLD_COPY = alerts.sudo("backup", "/usr/bin/rsync -a /srv /mnt"), alerts.sudo("carl", "/usr/bin/du /srv")
# Confirmed as threats: two on day 10, and one on day 42.
OLD_THREAT, THREAT = alerts.sudo("mallory", "/usr/bin/ls /root"), alerts.sudo("trudy", "/usr/bin/ls /root")
CLOUD_THREAT = alerts.event(
    80202,
    3,
    "AWS Cloudtrail: s3.amazonaws.com - ListBuckets.",
    "amazon aws aws_cloudtrail",
    integration="aws",
    aws={
        "source": "cloudtrail",
        "eventSource": "s3.amazonaws.com",
        "eventName": "ListBuckets",
        "aws_account_id": "111122223333",
        "userIdentity": {"type": "IAMUser", "userName": "deploy"},
    },
)
# These run daily from day 40. The first has cards that nobody answered, and the second was answered with False alarm.
# The first release took the third for the daily update of /etc/mtab, and showed it to nobody.
UNANSWERED, CLEARED = alerts.sudo("eve", "/bin/cat /etc/shadow"), alerts.sudo("bob", "/bin/cat /etc/shadow")
CAMOUFLAGED = alerts.file_changed("/etc/sudoers")
# Its card is ten minutes old at the end.
OPEN = alerts.event(100400, 12, "Door controller was reprogrammed", "custom")


def everyday(day):
    """Each alert with its host and time."""
    morning = START + day * DAY + 8 * HOUR
    yield UPDATE, WEB, morning
    yield ADMINISTRATION, GATE, morning
    yield COPY, DATABASE, morning + HOUR
    for n, pc in enumerate(PCS):
        yield alerts.windows_logon(f"nurse{n}"), pc, morning + 2 * HOUR + 60 * n
        yield CHRONIC, pc, morning + 4 * HOUR + 60 * n
    if day % 7 == 2:
        yield WEEKLY, PACS, morning + 6 * HOUR


def history(day):
    yield from everyday(day)
    evening = START + day * DAY + 18 * HOUR
    if day < 20:
        yield OLD_COPY, FILES, evening
    if day == 10:
        yield OLD_THREAT, LAB, evening + HOUR
        yield CLOUD_THREAT, MANAGER, evening + 2 * HOUR
    if day >= 40:
        yield UNANSWERED, MAIL, evening
        yield CLEARED, BUILD, evening + HOUR
        yield CAMOUFLAGED, WEB, evening + 2 * HOUR
    if day == 42:
        yield THREAT, LAB, evening + 3 * HOUR
    if day == DAYS - 1:
        yield OPEN, GATE, END - 600
