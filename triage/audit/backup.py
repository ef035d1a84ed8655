"""Makes a backup: a tar archive of the state, the config and the files that it names, encrypted.

No plain copy ever has a name in the file system, so none is left behind if the command is killed.
"""

import io
import tarfile
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import msgspec

from triage.audit.encryption import encrypt
from triage.audit.signing import KEY_FILE
from triage.config import Config
from triage.store import FILE, Store
from triage.store.snapshot import snapshot
from triage.store.state import operator, private_file, remove_plain_leftovers

# Names in the archive. The index gives the original path of each file under SITE, by the config key that names it.
CONFIG, INDEX, STATE, SITE = "config.yaml", "index.json", "state", "site"


def _site_files(config: Config) -> dict[str, str]:
    """Tokens and the hospital's own signing key stay out of a backup."""
    named = {key: getattr(config, key) for key in ("assets", "rules", "attack_kinds", "field_roles", "model")}
    named |= {f"indicators.{number}": path for number, path in enumerate(config.indicators)}
    named |= {f"sigma.{number}": path for number, path in enumerate(config.sigma)}
    named |= {"slack.ca_file": config.slack.ca_file}
    named |= {"indexer.ca_file": config.indexer.ca_file} if config.indexer else {}
    named |= {"heartbeat.ca_file": config.heartbeat.ca_file} if config.heartbeat else {}
    named |= {f"webhooks.{number}.ca_file": hook.ca_file for number, hook in enumerate(config.webhooks)}
    named |= {"wazuh_api.ca_file": config.wazuh_api.ca_file} if config.wazuh_api else {}
    named |= {f"responses.{number}.ca_file": each.ca_file for number, each in enumerate(config.responses)}
    return {key: path for key, path in named.items() if path}


def back_up(config: Config, config_file: Path, store: Store, out: Path, passphrase: str) -> None:
    remove_plain_leftovers(config.state)
    # A damaged database must not take the place of the last good backup.
    store.check()
    # An older state is saved as it is, so that the release which wrote it can restore it.
    if not store.is_older:
        store.audit.record(operator(), "backup made", time.time(), file=str(out))
    with TemporaryFile(dir=config.state) as archive:
        with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1, dereference=True) as tar:
            _add_state(tar, config.state, store)
            tar.add(config_file, CONFIG)
            for key, path in _site_files(config).items():
                tar.add(path, f"{SITE}/{key}")
            _add_content(tar, INDEX, io.BytesIO(msgspec.json.encode(_site_files(config))))
        archive.seek(0)
        with private_file(out) as file:
            encrypt(archive, file, passphrase)


def _add_state(tar: tarfile.TarFile, state: Path, store: Store) -> None:
    # The spool comes first: an alert that leaves it meanwhile is then in the copy of the database.
    for waiting in sorted(state.glob("spool/*.json")):
        with suppress(FileNotFoundError):
            if not waiting.is_symlink():
                tar.add(waiting, f"{STATE}/spool/{waiting.name}")
    with snapshot(store) as copy:
        _add_content(tar, f"{STATE}/{FILE}", copy)
    if (state / KEY_FILE).exists():
        tar.add(state / KEY_FILE, f"{STATE}/{KEY_FILE}")


def _add_content(tar: tarfile.TarFile, name: str, content: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mtime, member.mode = content.seek(0, io.SEEK_END), time.time(), 0o600
    content.seek(0)
    tar.addfile(member, content)
