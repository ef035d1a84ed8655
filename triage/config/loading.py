"""Reads the config file, and checks what its types alone cannot."""

import re
from ipaddress import IPv4Address
from pathlib import Path

from msgspec import structs

from foundation.documents import read_yaml, to_record
from foundation.errors import InputError
from foundation.web import check_address, check_destination
from rules.matching import compile_match
from rules.schedule import parse_minute, parse_zone
from rules.subnets import networks
from triage.config.console import check_console
from triage.config.responses import Response, check_responses
from triage.config.settings import Config, Heartbeat, Signing, Webhook

_FILES = ("state_dir", "alerts_log", "assets", "rules", "attack_kinds", "field_roles", "model", "secrets_file")


def load_config(path: Path | None) -> Config:
    if path is None:
        return Config()
    config = to_record(read_yaml(path) or {}, Config, str(path))
    try:
        _check(config)
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None

    def beside(name: str) -> str:
        return name and str(path.absolute().parent / Path(name).expanduser())

    return structs.replace(
        config,
        **{key: beside(getattr(config, key)) for key in _FILES},
        indicators=tuple(map(beside, config.indicators)),
        sigma=tuple(map(beside, config.sigma)),
        slack=structs.replace(config.slack, ca_file=beside(config.slack.ca_file)),
        indexer=config.indexer and structs.replace(config.indexer, ca_file=beside(config.indexer.ca_file)),
        signing=config.signing and Signing(beside(config.signing.key), beside(config.signing.certificate)),
        webhooks=tuple(structs.replace(hook, ca_file=beside(hook.ca_file)) for hook in config.webhooks),
        heartbeat=config.heartbeat and structs.replace(config.heartbeat, ca_file=beside(config.heartbeat.ca_file)),
        wazuh_api=config.wazuh_api and structs.replace(config.wazuh_api, ca_file=beside(config.wazuh_api.ca_file)),
        responses=tuple(structs.replace(each, ca_file=beside(each.ca_file)) for each in config.responses),
        console=structs.replace(
            config.console, certificate=beside(config.console.certificate), key=beside(config.console.key)
        ),
    )


def _check(config: Config) -> None:
    slack = config.slack
    parse_minute(config.digest.at, "digest.at")
    parse_zone(config.digest.timezone or "UTC", "digest.timezone")
    parse_zone(config.timezone or "UTC", "timezone")
    for entry in config.inside:
        try:
            networks(entry)
        except ValueError as error:
            raise ValueError(f"`inside`: {error}") from None
    if not config.state_dir:
        raise ValueError("`state_dir` is empty. Name a folder, or remove the key")
    urls = {"slack.api_url": slack.api_url, "slack.proxy": slack.proxy, "dashboard_url": config.dashboard_url}
    for key, url in urls.items():
        if url:
            check_address(url, f"`{key}`")
    if config.indexer and check_address(config.indexer.url, "`indexer.url`", encrypted=True).password:
        raise ValueError("`indexer.url` holds a password. Move it to INDEXER_PASSWORD")
    if config.heartbeat:
        _check_destination(config.heartbeat, "heartbeat")
    _check_webhooks(config.webhooks)
    check_console(config.console)
    try:
        IPv4Address(config.metrics_listen)
    except ValueError:
        raise ValueError(f"`metrics_listen` is {config.metrics_listen!r}. Write an IPv4 address, or 0.0.0.0") from None
    check_responses(config.wazuh_api, config.responses, config.never_block, config.ask)
    for number, response in enumerate(config.responses):
        if not response.command:
            _check_destination(response, f"responses[{number}]")
    for key in ("analysts", "leads", "escalate_to", "on_call"):
        for member in getattr(slack, key):
            if not re.fullmatch(r"[UWS][A-Z0-9_]+", member):
                raise ValueError(
                    f"`slack.{key}` has {member!r}. Use a member id (U…) or user group id (S…), not a name"
                )
    for number, route in enumerate(slack.routes):
        try:
            compile_match(route.match, route.exclude)
        except ValueError as error:
            raise ValueError(f"`slack.routes[{number}]`: {error}") from None
    if slack.routes and not slack.channel:
        raise ValueError("`slack.channel` is missing. Name the channel for cards that no route takes")


def _check_destination(settings: Webhook | Response | Heartbeat, where: str) -> None:
    if bool(settings.url) == bool(settings.url_env):
        raise ValueError(f"`{where}` needs one address. Give either `url` or, for a secret address, `url_env`")
    if settings.url:
        check_destination(settings.url, f"`{where}.url`")
    _check_secret_names(settings, where)


def _check_secret_names(settings: Webhook | Response | Heartbeat, where: str) -> None:
    # The message leaves the value out, because the likely mistake is to paste the secret itself.
    for key, name in settings.secret_names.items():
        if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name) or re.fullmatch(r"[A-Z0-9]{32}", name):
            raise ValueError(
                f"`{where}.{key}` must be a name such as MY_SECRET. "
                "Put the secret itself in `secrets_file`, under that name"
            )


def _check_webhooks(webhooks: tuple[Webhook, ...]) -> None:
    for number, hook in enumerate(webhooks):
        where = f"webhooks[{number}]"
        if hook.format == "json" or hook.url or hook.url_env:
            _check_destination(hook, where)
        else:
            _check_secret_names(hook, where)
        if hook.key in (earlier.key for earlier in webhooks[:number]):
            raise ValueError(f"`{where}` repeats an earlier webhook. Remove it, or give each a `name` of its own")
        if hook.exclude and not hook.match:
            raise ValueError(f"`{where}` has `except` without `match`. Add one, such as match: {{level: '>=0'}}")
        try:
            compile_match(hook.match, hook.exclude)
        except ValueError as error:
            raise ValueError(f"`{where}`: {error}") from None
