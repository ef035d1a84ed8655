"""Checks an installation. Each problem comes with its fix."""

import sqlite3
from collections.abc import Callable
from functools import cache
from pathlib import Path

from foundation.errors import InputError
from slack_bot.client import SlackError
from triage.config import load_config, load_secrets
from triage.service.doctor import console, indexer, machine, responses, sigma, slack, state, wazuh
from triage.service.doctor.findings import Findings, failed
from triage.store import FILE
from triage.store.integrity import DamagedState, is_damage
from triage.store.state import optional_store
from wazuh_integration.sources.opensearch import IndexerError


def examine(config_file: Path, wazuh_dir: Path, test_card: bool) -> Findings:
    try:
        config = load_config(config_file)
    except InputError as error:
        yield failed("config", str(error))
        return
    # Opening the state of an older release makes a copy of it, so that is done once.
    store = cache(lambda: optional_store(config, checked=False))
    checks: dict[str, Callable[[], Findings]] = {
        "database": lambda: state.check_database(config),
        "config": lambda: state.check_files(config, config_file, store()),
        "sigma": lambda: sigma.check_sigma(config),
        "wazuh": lambda: wazuh.check_manager(config, wazuh_dir),
        "hook": lambda: wazuh.check_hook(config, wazuh_dir),
        "write-back": lambda: wazuh.check_write_back(config, wazuh_dir),
        "permissions": lambda: machine.check_permissions(config),
        "model": lambda: state.check_model(config, store()),
        "disk": lambda: machine.check_disk(config),
        "clock": lambda: machine.check_clock(config, store()),
        "indexer": lambda: indexer.check_indexer(config, load_secrets(config)),
        "slack": lambda: slack.check_slack(config, load_secrets(config), store(), test_card),
        "webhook": lambda: state.check_webhooks(config, load_secrets(config)),
        "response": lambda: responses.check_responses(config, load_secrets(config), wazuh_dir),
        "console": lambda: console.check_console(config),
        "service": lambda: state.check_service(config),
    }
    # Several checks need the database, and one report of its damage is enough.
    damage_reported = False
    for subject, check in checks.items():
        try:
            yield from check()
        except (InputError, SlackError, IndexerError, sqlite3.DatabaseError) as error:
            if not is_damage(error):
                yield failed(subject, str(error))
            elif not damage_reported:
                damage_reported = True
                damage = error if isinstance(error, DamagedState) else DamagedState(config.state / FILE, str(error))
                yield failed("database", str(damage))
        except OSError as error:
            yield failed(subject, f"{error.filename}: {error.strerror}. Check the path, and run this with sudo.")
