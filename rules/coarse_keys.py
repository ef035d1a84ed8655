"""Keys for an alert whose details are not known: its rule, program, account and source.

The first release stored no details, and exported labels have none either. Verdicts on such alerts use these keys in
place of the baseline's. A bar then covers more than one dedup key, and a clearing only alerts that have no telling
detail.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from foundation.hashing import short_hash
from rules.former_spellings import former_account, without_domain
from wazuh_integration.alert import Alert

ANY = ""
_PREFIX = "coarse:"
# Per-user services, updaters and drivers carry a version or a random suffix.
_SERIAL = re.compile(r"(?=[0-9a-f]{0,15}\d)[0-9a-f]{5,}|\d+(?:\.\d+)+|\d{3,}")
_SESSION_ACCOUNT = re.compile(r"^(dwm|umfd)-\d+$")


def _account_form(account: str) -> str:
    account = without_domain(account.lower()).partition("@")[0]
    return "machine" if account.endswith("$") else _SESSION_ACCOUNT.sub(r"\1", account)


@lru_cache(maxsize=8192)
def make_coarse_key(rule_id: str, program: str, account: str, source: str = ANY) -> str:
    who = short_hash(_SERIAL.sub("#", program.lower().strip('"')), _account_form(account))
    return f"{_PREFIX}{rule_id}:{who}:{source and short_hash(source)}"


def coarse_key(alert: Alert) -> str:
    return make_coarse_key(alert.rule.id, alert.facts.process, alert.account, alert.source)


def is_coarse(dedup_key: str) -> bool:
    return dedup_key.startswith(_PREFIX)


def as_bar(dedup_key: str) -> str:
    """A coarse key bars its alerts from whatever source they come. Any other key stays as it is."""
    return dedup_key[: dedup_key.rindex(":") + 1] if is_coarse(dedup_key) else dedup_key


def rule_of(coarse: str) -> str:
    return coarse.removeprefix(_PREFIX).rsplit(":", 2)[0]


def possible_bars(alert: Alert) -> Iterator[tuple[str, str]]:
    """Every coarse key and host that would bar this alert, in today's spelling or in that of the first release."""
    rules, programs = (alert.rule.id, ANY), {alert.facts.process, ANY}
    accounts = {alert.account, former_account(alert), ANY}
    hosts = {alert.subject, alert.host.key, alert.host.reporter_key, ANY}
    return product([make_coarse_key(*parts) for parts in product(rules, programs, accounts)], hosts)
