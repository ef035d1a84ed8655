"""A synthetic site of identity, cloud, VPN, firewall, antivirus and IDS products, and of its own custom rules."""

from benchmarks.corpus.site import DAY, HOUR, THREAT, UNKNOWN, Move, Site, guessed
from benchmarks.corpus.vendors import CloudVendor, Origin, Vendor
from triage.scenarios.alerts import Agent, Body


def services_site(site: Site) -> None:
    servers = [site.host("app") for _ in range(site.rng.randint(20, 60))]
    for vendor in (CloudVendor(site), Vendor(site), Vendor(site, site.rng.choice(["vpn", "firewall"]))):
        people = _People(site, vendor)
        people.sign_ins()
        people.operations()
        people.intruders()
    _findings(site, servers, "antivirus")
    _findings(site, servers, "ids")
    _firewall(site, servers)
    for _ in range(5):
        _application(site, servers)
    _new_rules(site, servers)


class _People:
    def __init__(self, site: Site, vendor: Vendor) -> None:
        self.site, self.rng, self.vendor = site, site.rng, vendor
        self.country, self.neighbour, *self.abroad = self.rng.sample(site.vocabulary["countries"], 12)
        self.providers = [site.address().rsplit(".", 2)[0] for _ in range(6)]
        self.office = Origin(site.address(self.rng.choice(["", "10.21"])), self.country, site.text("clients"))
        self.homes = {site.person(): self._home() for _ in range(self.rng.randint(12, 50))}
        self.staff = list(self.homes)
        self.admins = self.staff[:4]

    def _home(self) -> Origin:
        network = self.rng.choice(self.providers) if self.site.chance(0.8) else ""
        return Origin(self.site.address(network), self.country, self.site.text("clients"))

    def _stranger(self) -> Origin:
        return Origin(self.site.address(), self.rng.choice(self.abroad), self.site.text("clients"))

    def sign_ins(self) -> None:
        site, vendor = self.site, self.vendor
        newcomers = {site.person(): self.rng.randrange(site.days) for _ in range(len(self.staff) // 3)}
        for user, first_day in (dict.fromkeys(self.staff, 0) | newcomers).items():
            home, at_home = self.homes.get(user) or self._home(), self.rng.choice([0.05, 0.5, 1])
            trip = self.rng.randrange(site.days) if site.chance(0.04) else site.days
            hotel = home._replace(address=site.address(), country=self.neighbour)
            for time in site.moments(self.rng.uniform(0.7, 3), first_day):
                if site.chance(0.15):
                    # The provider hands out another address. Less often it is another provider, or a new laptop.
                    moved = home._replace(address=site.address(home.address.rsplit(".", self.rng.randint(1, 2))[0]))
                    home = moved if site.chance(0.8) else self._home()
                origin = hotel if 0 <= time / DAY - trip < 3 else home if site.chance(at_home) else self.office
                typos = self.rng.randint(1, 3) if site.chance(0.06) else 0
                attempts = [vendor.sign_in(user, origin, number == typos) for number in range(typos + 1)]
                site.add_all(time, vendor.host, attempts, 8)

    def operations(self) -> None:
        site, vendor = self.site, self.vendor
        usual = self.rng.sample(site.vocabulary["harmless_operations"], 30)
        for user in self.staff[:12]:
            repertoire = self.rng.sample(usual, 6)
            for time in site.moments(2, 0 if site.chance(0.75) else self.rng.randrange(site.days)):
                origin = self.homes[user] if site.chance(0.3) else self.office
                names = [site.favourite(repertoire) for _ in range(self.rng.choice([1, 1, 3]))]
                if site.chance(0.06):
                    names.append(site.text("harmless_operations"))
                if user in self.admins and site.chance(0.1):
                    names.append(site.favourite(site.vocabulary["administrative_operations"]))
                site.add_all(
                    time, vendor.host, [vendor.operation(user, origin, name, site.word()) for name in names], 30
                )

    def _privileged(self, user: str, origin: Origin) -> list[Move]:
        site = self.site
        operations = site.vocabulary["hostile_operations"] + site.vocabulary["destructive_operations"]
        names = self.rng.choices(operations, k=self.rng.choice([1, 1, 2, 3]))
        targets = [site.text("administrator_roles") if "role" in name.lower() else site.word() for name in names]
        bodies = [self.vendor.operation(user, origin, *pair) for pair in zip(names, targets, strict=True)]
        return [Move(self.vendor.host, body) for body in bodies]

    def intruders(self) -> None:
        site, vendor, host = self.site, self.vendor, self.vendor.host
        for user in self.rng.sample(self.staff, 6):
            origin = self._stranger()
            # Where the product gives no country, a sign-in from elsewhere looks like a new provider.
            sign_in = vendor.sign_in(user, origin, True)
            label = THREAT if origin.country in str(sign_in) else UNKNOWN
            later = self._privileged(user, origin) if label == UNKNOWN or site.chance(0.5) else []
            site.attack("stolen account", [Move(host, sign_in, label), *later], 120, history_days=5)
        for user in self.admins[:2]:
            origin, name = self._stranger(), site.text("administrative_operations")
            site.attack("stolen key", [Move(host, vendor.operation(user, origin, name, site.word()))], history_days=7)
        for _ in range(3):
            origin = self._stranger()
            site.attack("unknown actor", self._privileged(site.person(), origin), history_days=3)
        for user in self.rng.sample(self.staff[:12], 3):
            body = vendor.operation(user, self.office, site.text("destructive_operations"), site.word())
            site.attack("insider", [Move(host, body)])
        for spray in (True, False):
            origin, victim = self._stranger(), self.rng.choice(self.staff)
            users = self.rng.choices(self.staff if spray else [victim], k=self.rng.randint(10, 35))
            attempts = [vendor.sign_in(user, origin, False) for user in users]
            attempts += [vendor.sign_in(victim, origin, True)] if site.chance(0.6) else []
            site.attack("guessing", guessed(host, attempts), self.rng.choice([3, 30]))


def _findings(site: Site, servers: list[Agent], kind: str) -> None:
    """One rule carries every finding of a product, chronic or grave."""
    rng, vendor = (
        site.rng,
        Vendor(site, site.rng.choice(["ids", "ids", "attack", ""] if kind == "ids" else ["virus", ""])),
    )
    text, pastes, rates = site.text(f"{kind}_rules"), site.chance(0.6), site.chance(0.6)
    key = rng.choice(["signature", "signature_name", "threat", "threat_name", "detection_name"])

    def finding(host: Agent, name: str, severities: list[str]) -> Move:
        rule = vendor.rule(text, (3, 11), pasted=name if pastes else "")
        fields = {key: name} | ({"severity": severities[len(name) % len(severities)]} if rates else {})
        if kind == "ids":
            return Move(vendor.host, vendor.alert(rule, "", Origin(host.ip), dstip=site.address(), **fields))
        return Move(host, vendor.alert(rule, file=site.text("scanned_files"), **fields))

    mild, grave = ["low", "info", "medium", "low", "medium", "low", "high"], ["high", "critical", "high", "medium"]
    chronic, noisy = [site.text(f"{kind}_harmless") for _ in range(rng.randint(1, 5))], rng.sample(servers, 12)
    novelty = 0.04 if kind == "ids" else 0.01
    for time in site.moments(rng.uniform(5, 50)):
        name = site.text(f"{kind}_harmless") if site.chance(novelty) else site.favourite(chronic)
        host, body, _ = finding(site.favourite(noisy), name, mild)
        site.add(time, host, body)
    for _ in range(6):
        host, name = rng.choice(rng.choice([noisy[:2], servers])), site.text(f"{kind}_hostile")
        site.attack(f"{kind} finding", [finding(host, name, grave) for _ in range(rng.choice([1, 1, 4]))])


def _firewall(site: Site, servers: list[Agent]) -> None:
    vendor = Vendor(site, "firewall")
    denied = vendor.rule("connection blocked", (3, 6), "firewall_drop")
    for time in site.moments(site.rng.uniform(20, 80)):
        origin, port = Origin(site.address(), site.text("countries")), site.text("probed_ports")
        site.add(time, vendor.host, vendor.alert(denied, "", origin, dstip=servers[0].ip, dstport=port, action="deny"))
    for source in site.rng.sample(servers, 2):
        port = site.text("probed_ports")
        sweep = [
            vendor.alert(denied, "", Origin(source.ip), dstip=site.address("10.22"), dstport=port, action="deny")
            for _ in range(30)
        ]
        site.attack("sweep", guessed(vendor.host, sweep), 1, history_days=2)


def _application(site: Site, servers: list[Agent]) -> None:
    """A custom rule whose words say nothing. Only its history shows which fields are stable."""
    rng, vendor, host = site.rng, Vendor(site), site.rng.choice(servers)
    rule = vendor.rule(site.text("neutral_rules"), (3, 8))
    field, serial = rng.choice(["action", "object", "operation", site.word(), site.word()]), site.word()
    values, users = [site.word() for _ in range(rng.randint(1, 2))], [site.person() for _ in range(rng.randint(1, 4))]
    desk = Origin(site.address("10.21")) if site.chance(0.6) else None

    def alert(user: str, value: str, origin: Origin | None = desk) -> Body:
        return vendor.alert(rule, user, origin, **{field: value, serial: site.fill("<hex>")})

    for time in site.moments(rng.uniform(4, 25)):
        site.add(time, host, alert(site.favourite(users), site.favourite(values)))
    # One novelty at a time is ordinary life: a new colleague, or a new setting.
    newcomer = site.person()
    for time in site.moments(1.5, rng.randrange(site.days)):
        site.add(time, host, alert(newcomer, values[0]))
    if site.chance(0.4):
        site.add(site.moment(rng.randrange(site.days)), host, alert(users[0], site.word()))
    if desk:
        body = alert(site.person(), site.word(), Origin(site.address()))
        site.attack("stranger from outside", [Move(host, body)], history_days=8)


def _new_rules(site: Site, servers: list[Agent]) -> None:
    """Rules that fire for the first time: alone, on many hosts, or several on one host within minutes."""
    rng, vendors = site.rng, [Vendor(site) for _ in range(8)]

    def first(texts: str, levels: tuple[int, int], user: str = "") -> Body:
        vendor = rng.choice(vendors)
        return vendor.alert(vendor.rule(site.text(texts), levels), user, serial=site.fill("<hex>"))

    def harmless() -> Body:
        user = site.person() if site.chance(0.2) else ""
        choices = [
            ("routine_rules", (3, 5)),
            ("neutral_rules", (3, 6)),
            ("fault_rules", (4, 10)),
            ("weak_rules", (3, 7)),
        ]
        return first(*rng.choices(choices, [4, 3, 3, 1])[0], user)

    for time in site.moments(7):
        body, hosts = harmless(), rng.sample(servers, rng.choice([1, 1, 1, 3, 15]))
        for host in hosts:
            site.add(time + rng.uniform(0, HOUR), host, body)
        if site.chance(0.25):
            for later in site.moments(2, int(time / DAY) + 1):
                site.add(later, rng.choice(hosts), body)
    for time in site.moments(0.7):
        # A restart or an upgrade also brings several new rules at once.
        site.add_all(time, rng.choice(servers), [first("routine_rules", (3, 5)) for _ in range(rng.randint(3, 6))], 20)
    for host in rng.sample(servers, 12):
        body = first("grave_rules", (5, 14)) if site.chance(0.8) else first("unexplained_rules", (11, 15))
        site.attack("grave rule", [Move(host, body)] * rng.choice([1, 1, 3]))
    for host in rng.sample(servers, 5):
        user = site.person() if site.chance(0.6) else ""
        signs = [first("weak_rules", (3, 8), user) for _ in range(rng.randint(3, 6))]
        moves = [Move(host, body, THREAT if number >= 2 else UNKNOWN) for number, body in enumerate(signs)]
        site.attack("weak signs", moves, 90, history_days=2)
