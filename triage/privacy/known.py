"""The names that a site's own logs have shown to be its hosts, its staff's accounts and its mail domains.

Such a name may be shown also where an alert alone could not tell it from a patient's.
"""

from collections.abc import Callable, Iterable

from msgspec import Struct

from foundation.domains import registered_domain
from foundation.hashing import short_hash
from foundation.history import DAY, History
from triage.privacy.allow_lists import allow_list
from wazuh_integration.alert import Alert, Host, HostKind, Standing
from wazuh_integration.event import ActionOutcome, Family

_MOST_REMEMBERED = 20_000
# An account is a regular once it has signed in on this many days. A domain needs this many regulars to be the site's.
_DAYS_OF_A_REGULAR, _LEAST_REGULARS = 3, 5
# Every Microsoft tenant has such a domain, which its administrators use and nobody thinks of listing.
_TENANTS_OWN = ".onmicrosoft.com"


class _Seen(Struct, array_like=True):
    day: int = 0
    # Of an account, the days on which it signed in. Of a domain, its regulars.
    count: int = 0


def is_mail_provider(domain: str) -> bool:
    """Anybody can have an address there."""
    return domain.partition(".")[0] in allow_list("mail_providers") and registered_domain(domain) in ("", domain)


class Known:
    """`domains` are the config's `staff_domains`, and `is_asset` says whether the inventory has a host name."""

    def __init__(
        self,
        history: History,
        domains: Iterable[str] = (),
        is_asset: Callable[[str], bool] = lambda name: False,
    ) -> None:
        self._names = history.table("known", _Seen)
        self._domains = frozenset(domain.lower().lstrip("@*.") for domain in domains)
        self._is_asset = is_asset
        self._learnt: set[tuple[Host, str, str, float]] = set()

    def learn(self, alert: Alert) -> None:
        facts, event = alert.facts, alert.event
        if event.logon and event.family is Family.CLOUD and event.outcome is ActionOutcome.SUCCESS:
            self._learn_from_sign_in(alert)
        account = alert.account if facts.system_account and facts.standing is not Standing.DOUBTFUL else ""
        key = alert.host, account, facts.staff_domain, alert.time // DAY
        if key in self._learnt:
            return
        if len(self._learnt) > _MOST_REMEMBERED:
            self._learnt.clear()
        self._learnt.add(key)
        hosts = () if alert.host.kind is HostKind.TENANT else (alert.host.name, *alert.host.aliases)
        names = [f"host {form}" for host in hosts for form in (host, host.partition(".")[0])]
        if account and "@" not in account:
            names.append(f"account {account}")
        if facts.staff_domain and not is_mail_provider(facts.staff_domain):
            names += [f"domain {facts.staff_domain}", "any domain"]
        for name in names:
            self._note(name.lower(), alert.time)

    def _note(self, name: str, time: float) -> bool:
        """Whether it is the first time that day. A record that is saved once a day is not pruned as idle."""
        day = int(time // DAY) + 1
        if is_first := self._names.read[name].day < day:
            self._names[name].day = day
        return is_first

    def _learn_from_sign_in(self, alert: Alert) -> None:
        """Some logs, such as Okta's, never say who is staff. There it is the domain of most who sign in day after day.

        The users of a patient portal are spread over mail providers, so that no domain of theirs has a majority.
        """
        account, names = alert.account.lower(), self._names
        domain = account.partition("@")[2]
        if not 0 < len(domain) <= 200 or self._domains or not alert.facts.system_account or alert.facts.staff_domain:
            return
        if not self._note(key := f"sign-ins {short_hash(account)}", alert.time):
            return
        names[key].count += 1
        for group in (everybody := "regulars", own := f"regulars {domain}"):
            if names[key].count >= _DAYS_OF_A_REGULAR:
                self._note(group, alert.time)
                names[group].count += names[key].count == _DAYS_OF_A_REGULAR
        regulars = names.read[own].count
        has_most = regulars >= _LEAST_REGULARS and 2 * regulars > names.read[everybody].count
        # Where other logs have named the site's domains, the regulars of this one may be a partner's staff.
        if has_most and not is_mail_provider(domain) and (self.has_domain(domain) or not self.has_any_domain()):
            self._note(f"domain {domain}", alert.time)
            self._note("any domain", alert.time)

    def _has(self, name: str) -> bool:
        return len(name) <= 256 and self._names.read[name.lower()].day > 0

    def has_host(self, name: str) -> bool:
        return self._has(f"host {name}") or self._is_asset(name)

    def has_account(self, name: str) -> bool:
        return self._has(f"account {name}")

    def has_domain(self, domain: str) -> bool:
        """A configured domain covers those below it. A log can be wrong, so the config overrules what was learnt."""
        domain = domain.lower()
        if any(f".{domain}".endswith(f".{own}") for own in self._domains):
            return True
        return (not self._domains or domain.endswith(_TENANTS_OWN)) and self._has(f"domain {domain}")

    @property
    def are_domains_configured(self) -> bool:
        return bool(self._domains)

    def has_any_domain(self) -> bool:
        return bool(self._domains) or self._has("any domain")


class Questions(Known):
    """Knows nothing, and notes what it is asked. Its result holds for every site that knows none of those names."""

    def __init__(self) -> None:
        self._hosts: set[str] = set()
        self._accounts: set[str] = set()

    def has_host(self, name: str) -> bool:
        self._hosts.add(name)
        return False

    def has_account(self, name: str) -> bool:
        self._accounts.add(name)
        return False

    def has_an_answer_in(self, known: Known) -> bool:
        return any(map(known.has_host, self._hosts)) or any(map(known.has_account, self._accounts))


class _NothingKnown(Known):
    """For an alert on its own. It looks nothing up, so no cache grows with the names that it is asked about."""

    def _has(self, name: str) -> bool:
        return False


NOTHING_KNOWN: Known = _NothingKnown(History(blank=True))
