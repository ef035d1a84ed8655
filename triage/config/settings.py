"""The keys of the config file, as typed records. docs/reference.md describes each one."""

from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct, field

from foundation.hashing import short_hash
from rules.schedule import parse_zone
from rules.subnets import networks
from triage.config.console import Console
from triage.config.responses import Ask, Response, WazuhApi
from wazuh_integration.parser import Parser

Positive = Annotated[float, Meta(gt=0, le=1e6)]


class Route(Struct, frozen=True):
    channel: str
    match: dict[str, Any]
    exclude: tuple[dict[str, Any], ...] = field(default=(), name="except")


class Slack(Struct, frozen=True):
    channel: str = ""
    api_url: str = "https://slack.com/api/"
    proxy: str = ""
    ca_file: str = ""
    analysts: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()
    routes: tuple[Route, ...] = ()
    cards_per_hour: Annotated[int, Meta(ge=1)] = 30
    escalate_after_minutes: Annotated[float, Meta(ge=0)] = 30
    escalate_to: tuple[str, ...] = ()
    on_call: tuple[str, ...] = ()


class Digest(Struct, frozen=True):
    at: str = "08:00"
    timezone: str = ""
    channel: str = ""
    samples: Annotated[int, Meta(ge=0, le=10)] = 5


class Indexer(Struct, frozen=True):
    url: str
    index: str = "wazuh-alerts-*,wazuh-findings-v5-*"
    username: str = ""
    ca_file: str = ""
    poll_seconds: Positive = 10
    overlap_minutes: Positive = 10


class Retention(Struct, frozen=True):
    raw_days: Positive = 7
    alert_days: Positive = 90
    max_gb: Positive = 10


class Learning(Struct, frozen=True):
    every_days: Annotated[float, Meta(ge=0)] = 7
    noise_budget: Annotated[float, Meta(ge=0)] = 0.1


class Signing(Struct, frozen=True):
    key: str
    certificate: str


class Webhook(Struct, frozen=True):
    """A key that ends in `_env` names a secret in the environment or in `secrets_file`."""

    url: str = ""
    url_env: str = ""
    name: str = ""
    format: Literal["json", "pagerduty"] = "json"
    signing_key_env: str = ""
    routing_key_env: str = "PAGERDUTY_ROUTING_KEY"
    authorization_env: str = ""
    match: dict[str, Any] = {}
    exclude: tuple[dict[str, Any], ...] = field(default=(), name="except")
    urgent_only: bool = False
    ca_file: str = ""

    @property
    def key(self) -> str:
        """What is stored to tell the receivers apart. It survives a change of their order, and gives away no URL."""
        return self.name or short_hash(self.format, self.url, self.url_env, self.routing_key_env)

    @property
    def secret_names(self) -> dict[str, str]:
        """The secrets that this receiver needs, by config key."""
        keys = ("url_env", "signing_key_env", "authorization_env", *["routing_key_env"] * (self.format == "pagerduty"))
        return {key: getattr(self, key) for key in keys if getattr(self, key)}


class Heartbeat(Struct, frozen=True):
    url: str = ""
    url_env: str = ""
    every_seconds: Positive = 60
    quiet_minutes: Positive = 15
    ca_file: str = ""

    @property
    def secret_names(self) -> dict[str, str]:
        return {"url_env": self.url_env} if self.url_env else {}


class Config(Struct, frozen=True):
    state_dir: str = "/var/lib/wazuh-triage"
    alerts_log: str = ""
    indexer: Indexer | None = None
    assets: str = ""
    rules: str = ""
    indicators: tuple[str, ...] = ()
    sigma: tuple[str, ...] = ()
    attack_kinds: str = ""
    field_roles: str = ""
    inside: tuple[str, ...] = ()
    timezone: str = ""
    model: str = ""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threshold: Annotated[float, Meta(gt=0, lt=1)] | None = None
    shadow: bool = False
    show_fields: tuple[str, ...] = ()
    staff_domains: tuple[str, ...] = ()
    dashboard_url: str = ""
    secrets_file: str = ""
    slack: Slack = Slack()
    digest: Digest = Digest()
    silence_minutes: Annotated[float, Meta(ge=0)] = 60
    write_back: bool = True
    metrics_port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    metrics_listen: str = "127.0.0.1"
    log_level: Literal["debug", "info", "warning"] = "info"
    retention: Retention = Retention()
    learning: Learning = Learning()
    signing: Signing | None = None
    webhooks: tuple[Webhook, ...] = ()
    heartbeat: Heartbeat | None = None
    wazuh_api: WazuhApi | None = None
    responses: tuple[Response, ...] = ()
    never_block: tuple[str, ...] = ()
    ask: Ask = Ask()
    console: Console = Console()

    @property
    def state(self) -> Path:
        return Path(self.state_dir)

    @property
    def zone(self) -> ZoneInfo:
        """The site's time zone, in which people read times."""
        return parse_zone(self.timezone or self.digest.timezone or "UTC", "timezone")

    @property
    def digest_zone(self) -> ZoneInfo:
        """The zone of `digest.at`."""
        return parse_zone(self.digest.timezone, "digest.timezone") if self.digest.timezone else self.zone


def optional_path(text: str) -> Path | None:
    return Path(text) if text else None


def site_parser(config: Config) -> Parser:
    inside = [str(network) for entry in config.inside for network in networks(entry)]
    return Parser(inside, optional_path(config.field_roles))
