"""Tokens, passwords and keys, which are kept out of the config file."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct

from foundation.errors import InputError
from triage.config.settings import Config, optional_path


class Secrets(Struct, frozen=True):
    bot_token: str = ""
    app_token: str = ""
    indexer_password: str = ""
    wazuh_api_password: str = ""
    # Those that the config names for webhooks, responses and the heartbeat. One that is not set is empty.
    named: dict[str, str] = {}

    def __repr__(self) -> str:
        return "Secrets(...)"


def _secret_names(config: Config) -> Iterator[str]:
    for settings in (*config.webhooks, *config.responses, config.heartbeat):
        yield from settings.secret_names.values() if settings else ()


def load_secrets(config: Config) -> Secrets:
    """From the environment, or else from a file of NAME=value lines."""
    saved: dict[str, str] = {}
    if path := optional_path(config.secrets_file):
        try:
            if path.stat().st_mode & 0o007:
                raise InputError(f"{path}: every user can read it. Run: chmod o-rwx {path}")
            lines = path.read_text("utf-8-sig", "replace")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check `secrets_file` and its permissions.") from None
        saved = {
            name: value
            for name, _, value in re.findall(r"""(?m)^\s*(?:export +)?(\w+) *= *(["']?)(.*?)\2\s*$""", lines)
        }

    def secret(name: str) -> str:
        return os.environ.get(name, "").strip() or saved.get(name, "")

    for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"):
        if not re.fullmatch(r"[!-~]*", secret(name)):
            raise InputError(f"{name}: holds a space or another character that no token has. Copy it from Slack again.")
    return Secrets(
        bot_token=secret("SLACK_BOT_TOKEN"),
        app_token=secret("SLACK_APP_TOKEN"),
        indexer_password=secret("INDEXER_PASSWORD"),
        wazuh_api_password=secret("WAZUH_API_PASSWORD"),
        named={name: secret(name) for name in _secret_names(config)},
    )
