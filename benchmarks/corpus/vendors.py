"""Invented products. Each has its own rule ids, levels, words and field names, so that no style predicts a label."""

from typing import Any, NamedTuple

from benchmarks.corpus.site import Site
from triage.scenarios.alerts import Body, event

_TAGS = [
    ("Initial Access", "T1078"),
    ("Execution", "T1059"),
    ("Persistence", "T1098"),
    ("Privilege Escalation", "T1548"),
    ("Defense Evasion", "T1562"),
    ("Credential Access", "T1110"),
    ("Discovery", "T1082"),
    ("Lateral Movement", "T1021"),
    ("Collection", "T1213"),
    ("Command and Control", "T1071"),
    ("Exfiltration", "T1048"),
    ("Impact", "T1485"),
]


class Origin(NamedTuple):
    address: str
    country: str = ""
    client: str = ""


class Vendor:
    """A product that reports through an agent or over syslog."""

    def __init__(self, site: Site, groups: str = "") -> None:
        self.site, self.name = site, site.word().capitalize()
        self.groups = f"{self.name.lower()} {groups}"
        self.host = site.host(self.name.lower(), device=site.chance(0.6))
        self._tagged = site.rng.choice([0, 0.3, 0.8])
        self._user = site.rng.choice(["srcuser", "user", "username"])
        self._address = site.rng.choice(["srcip", "srcip", "src_ip", "client_ip"])
        self._country = site.rng.choice(["srccountry", "country", "country_name", "client_country", ""])
        self._rules: dict[str, Body] = {}

    def rule(self, text: str, levels: tuple[int, int], groups: str = "", pasted: str = "") -> Body:
        """A text keeps the id, level and tags that it got when it was first used."""
        if text not in self._rules:
            rng = self.site.rng
            tags = [[tag] for tag in rng.choice(_TAGS)] if self.site.chance(self._tagged) else []
            description, groups = f"{self.name}: {text}", f"{self.groups} {groups}"
            self._rules[text] = event(rng.randint(100000, 899999), rng.randint(*levels), description, groups, *tags)[
                "rule"
            ]
        rule = self._rules[text]
        return {"rule": rule | {"description": f"{rule['description']} {pasted}".strip()}}

    def alert(self, rule: Body, user: str = "", origin: Origin | None = None, **fields: Any) -> Body:
        data = fields | ({self._user: user} if user else {})
        if origin:
            data |= {self._address: origin.address} | ({"user_agent": origin.client} if origin.client else {})
            if origin.country and self._country:
                data[self._country] = origin.country
        return rule | {"data": data}

    def sign_in(self, user: str, origin: Origin, success: bool) -> Body:
        if success:
            rule = self.rule("user logged in", (3, 4), "authentication_success")
        else:
            rule = self.rule("login failed", (4, 6), "authentication_failed")
        return self.alert(rule, user, origin, action="login", status="success" if success else "failure")

    def operation(self, user: str, origin: Origin, name: str, target: str) -> Body:
        return self.alert(self.rule("audit event", (3, 5), pasted=name), user, origin, action=name, object=target)


class CloudVendor(Vendor):
    """A service that the manager polls, in the shape of CloudTrail or of the Microsoft 365 audit log."""

    def __init__(self, site: Site) -> None:
        self._trail = site.chance(0.5)
        super().__init__(site, "amazon aws aws_cloudtrail" if self._trail else "office365")
        self.host = self.host._replace(id="000")
        self._tenant = site.fill("<pid><pid>" if self._trail else "<guid>")
        self._rule_for_each = site.chance(0.4)

    def sign_in(self, user: str, origin: Origin, success: bool) -> Body:
        name = "ConsoleLogin" if self._trail else "UserLoggedIn" if success else "UserLoginFailed"
        rule = super().sign_in(user, origin, success)["rule"]
        return {"rule": rule} | self._record(user, origin, name, "", "Success" if success else "Failure")

    def operation(self, user: str, origin: Origin, name: str, target: str) -> Body:
        rule = self.rule(name, (3, 6)) if self._rule_for_each else self.rule("audit event", (3, 3), pasted=name)
        return rule | self._record(user, origin, name, target, "Success")

    def _record(self, user: str, origin: Origin, name: str, target: str, result: str) -> Body:
        record: dict[str, Any]
        if self._trail:
            identity = {"type": "IAMUser", "userName": user, "accountId": self._tenant}
            record = {
                "source": "cloudtrail",
                "eventName": name,
                "userIdentity": identity,
                "aws_account_id": self._tenant,
            }
            record |= {
                "sourceIPAddress": origin.address,
                "userAgent": origin.client,
                "eventID": self.site.fill("<guid>"),
            }
            record |= {"requestParameters": {"name": target}} if target else {"responseElements": {name: result}}
        else:
            record = {"Operation": name, "UserId": f"{user}@clinic.example", "OrganizationId": self._tenant}
            record |= {"ClientIP": origin.address, "UserAgent": origin.client, "Id": self.site.fill("<guid>")}
            record |= {"ResultStatus": result, "ObjectId": target}
        key = "aws" if self._trail else "office365"
        return {"data": {"integration": key, key: record}, "location": key, "predecoder": {}}
