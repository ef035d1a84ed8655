"""A site whose scores the test chooses, so that no test depends on how the shipped network was trained."""

from model.scorer import Score
from tests.support import T0, WEB, Bench, scorer
from triage.engine.explain import Reasons
from triage.scenarios import alerts
from triage.scenarios.alerts import raised

HOUR, DAY = 3600, 86400
THRESHOLD, HIGH, LOW = 0.6, 0.9, 0.01
CORE = {"files": {"assets.csv": "name,match,core\nRecords,web-1,yes\n"}, "assets": "assets.csv"}


class ScriptedScorer:
    site_model = None

    def __init__(self):
        self.bundle, self.window, self.score = scorer().bundle, scorer().window, LOW

    def judge(self, windows, cases, threshold):
        return [Score(self.score, self.score)] * len(windows)


class Scripted(Bench):
    """Times are in seconds after `T0`."""

    def __init__(self, folder, files=None, **settings):
        self.scorer = ScriptedScorer()
        super().__init__(folder, files, threshold=THRESHOLD, **settings)

    def restart(self, model=None):
        super().restart(self.scorer)

    def all(self, entries, score=LOW):
        """Each entry is a body, a host and a time."""
        self.scorer.score = score
        return self.feed([raised(body, host, T0 + at) for body, host, at in entries])

    def see(self, body, host=WEB, at=0, score=LOW):
        return self.all([(body, host, at)], score)[0]

    def daily(self, body, hosts=(WEB,), days=range(8), score=LOW):
        return self.all([(body, host, day * DAY + n) for day in days for n, host in enumerate(hosts)], score)

    def reasons(self, decision):
        return Reasons(self.store).of(decision.seq)


def rule(name, action="suppress", **match):
    """The settings for a site with this one rule."""
    text = f"- {{id: {name}, action: {action}, match: {match}, owner: lead, reason: A test, expires: 2099-01-01}}"
    return {"files": {"rules.yaml": text}, "rules": "rules.yaml"}


def word(number):
    """Unlike a number, a word is never taken for a serial."""
    return "q" + "".join("ghjkmnprst"[int(digit)] for digit in str(number))


def run(command, user="ann"):
    program = f"C:\\Tools\\{command.split()[0]}.exe"
    details = {"subjectUserName": user, "newProcessName": program, "commandLine": command}
    return alerts.windows(67027, 3, "A process was created.", 4688, **details)


def remote_desktop(user, source="10.1.0.5"):
    return alerts.windows_logon(user, source, 10)


def portal_logon(source, succeeds):
    """From a vendor that no table knows."""
    number, outcome = (120001, "success") if succeeds else (120002, "failure")
    fields = {"user": {"name": "ann"}, "client_ip": source, "outcome": outcome}
    return alerts.event(number, 3, f"Gatekeeper: login {outcome}", "gatekeeper", **fields)


def cloud(user, operation, source="198.51.100.7"):
    identity = {"type": "IAMUser", "userName": user}
    call = {"eventName": operation, "eventSource": "s3.amazonaws.com", "sourceIPAddress": source}
    aws = {"source": "cloudtrail", "aws_account_id": "111122223333", "userIdentity": identity, **call}
    return alerts.event(80202, 3, f"AWS Cloudtrail: {operation}.", "amazon aws aws_cloudtrail", aws=aws)
