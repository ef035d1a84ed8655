"""Checks Wazuh's API, the account's rights and each response. No response is sent, and no webhook is called."""

import re
from contextlib import suppress
from pathlib import Path

from triage.config import Config, Secrets
from triage.config.responses import Response
from triage.phrases import counted
from triage.responses.scripts import seconds_of
from triage.responses.sending import server_api, webhooks_of
from triage.responses.wording import exactly
from triage.service.doctor.findings import Finding, Findings, Grade, failed, ok, warning
from wazuh_integration.server_api import WAZUH_5, ApiError, ServerApi, is_wazuh_5

_API, _RESPONSE = "wazuh api", "response"
_THE_ROLE = "`install.sh --timed-block 60 --dry-run` prints the smallest role."
# The manager lists each response that may be sent in this file, as "name - script - timeout".
_AR_CONF = "etc/shared/ar.conf"


def check_responses(config: Config, secrets: Secrets, wazuh_dir: Path) -> Findings:
    if config.responses and config.slack.channel and not (config.slack.analysts or config.slack.leads):
        yield warning(_RESPONSE, "Nobody may respond from Slack. Name people in `slack.analysts` or `slack.leads`.")
    for name, webhook in webhooks_of(config, secrets).items():
        if webhook.missing:
            yield failed(_RESPONSE, f"{name} needs {' and '.join(webhook.missing)} in `secrets_file`.")
        else:
            yield ok(_RESPONSE, f"{name} has its secrets")
    try:
        if api := server_api(config, secrets):
            yield from _check_api(api, [response for response in config.responses if response.command], wazuh_dir)
    except ApiError as error:
        yield failed(_API, f"It cannot be used, because {error}.")


def _check_api(api: ServerApi, responses: list[Response], wazuh_dir: Path) -> Findings:
    api.log_in()
    version = ""
    with suppress(ApiError):
        version = api.version()
    yield ok(_API, f"logged in to Wazuh {version}".strip())
    if agents := sum(1 for _ in api.agents()):
        yield ok(_API, counted(agents, "agent"))
    else:
        yield warning(_API, f"The account lacks the right agent:read, so cards say nothing of agents. {_THE_ROLE}")
    if is_wazuh_5(version):
        yield from (failed(_RESPONSE, f"{response.name}: {WAZUH_5}.") for response in responses)
        if not responses:
            yield Finding(Grade.NOTE, _API, f"{WAZUH_5} to respond.")
    elif responses:
        yield _check_right(api)
        timeouts = _timeouts(api, wazuh_dir)
        yield from (_check_command(response, timeouts) for response in responses)


def _check_right(api: ServerApi) -> Finding:
    try:
        if api.has_right("active-response:command"):
            return ok(_API, "the account may send active responses")
    except ApiError as error:
        return warning(_API, f"The account's rights were not checked, because {error}.")
    return failed(_API, f"The account lacks the right active-response:command. {_THE_ROLE}")


def _timeouts(api: ServerApi, wazuh_dir: Path) -> dict[str, int] | None:
    """By name. None if neither the manager's folder nor its API says."""
    with suppress(OSError):
        listed = re.findall(r"(?m)^(\S+) - .* - (\d+)\s*$", (wazuh_dir / _AR_CONF).read_text(errors="replace"))
        return {name: int(seconds) for name, seconds in listed}
    with suppress(ApiError):
        return api.configured_responses()
    return None


def _check_command(response: Response, timeouts: dict[str, int] | None) -> Finding:
    what, seconds = f"{response.name}: {response.command}", seconds_of(response)
    if response.command.startswith("!"):
        return warning(_RESPONSE, f"{what} runs a file that cannot be checked from here, and is never undone.")
    if timeouts is None:
        advice = "Run this on the manager with sudo, or give the account the right manager:read."
        return warning(_RESPONSE, f"{what} was not checked. {advice}")
    if response.command not in timeouts:
        alike = [name for name in timeouts if name.startswith(response.command.rstrip("0123456789"))]
        advice = "Add an <active-response> to ossec.conf, as `install.sh --timed-block` does, and restart Wazuh."
        return failed(_RESPONSE, f"{what} is not known to Wazuh. {f'It has {alike[0]}.' if alike else advice}")
    if timeouts[response.command] != seconds:
        advice = "Give its <command> a name that does not end in a digit."
        return failed(_RESPONSE, f"{what} lasts {timeouts[response.command]} s, but would be shown otherwise. {advice}")
    if not seconds:
        return warning(_RESPONSE, f"{what} has no timeout, so somebody must undo it by hand. Prefer one that has.")
    return ok(_RESPONSE, f"{what}, undone after {exactly(seconds)}")
