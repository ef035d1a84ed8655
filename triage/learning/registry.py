"""Which model is in force, and which may be."""

from pathlib import Path

import msgspec

from foundation.errors import InputError
from model.bundle import DEFAULT_BUNDLE, MANIFEST, SIGNATURE, Bundle, load_bundle, read_bundle
from triage.config import Config, optional_path
from triage.store import Store
from triage.store.marks import Mark

PASSED, FAILED = "Passed the gate.", "Failed the gate."
# The checksum of the base model's network at the last promotion. The first release did not note it.
_BASE_NETWORK = Mark("base_network", "")


def signed(bundle: Bundle, config: Config) -> Bundle:
    """The manifest holds the checksum of every other file, so its signature covers them all."""
    from triage.audit.signing import Signer

    signature = Signer(config).sign(bundle.files[MANIFEST])
    return Bundle(bundle.manifest, bundle.files | {SIGNATURE: msgspec.json.encode(signature)})


def _checked(bundle: Bundle, where: str, config: Config | None) -> Bundle:
    """With a config, the signer must be this site: anyone who could change a bundle could also sign it anew."""
    must_be_ours = config and bundle.name != load_bundle().name
    if not (must_be_ours or SIGNATURE in bundle.files):
        return bundle
    # The shipped model needs no signature, and the library takes long to import.
    from triage.audit.signing import Signature, site_certificates

    signer = None
    if SIGNATURE in bundle.files:
        try:
            signer = msgspec.json.decode(bundle.files[SIGNATURE], type=Signature).signer(bundle.files[MANIFEST])
        except (msgspec.DecodeError, UnicodeDecodeError):
            signer = None
        if signer is None:
            raise InputError(f"{where}: was changed after it was signed. Restore it from a copy, or train it again.")
    if config and must_be_ours and signer not in site_certificates(config):
        raise InputError(
            f"{where}: is not signed by this site. If you trust it, run: wazuh-triage models sign {where} --config FILE"
        )
    return bundle


def bundle_at(folder: Path | None, for_service: Config | None = None) -> Bundle:
    return _checked(load_bundle(folder or DEFAULT_BUNDLE), str(folder), for_service)


def stored_bundle(config: Config, store: Store, name: str) -> Bundle:
    files = store.models.files(name)
    if files is None:
        raise InputError(f"There is no model {name}. `wazuh-triage models list` shows the names.")
    return _checked(read_bundle(files, f"model {name}"), f"model {name}", config)


def bundle_in_force(config: Config, store: Store) -> Bundle:
    if promoted := store.models.promoted():
        return stored_bundle(config, store, promoted[-1])
    return bundle_at(optional_path(config.model), config)


def _base_network(config: Config) -> str:
    return load_bundle(optional_path(config.model) or DEFAULT_BUNDLE).manifest.checksum


def base_has_changed(config: Config, store: Store) -> bool:
    """Whether a promoted model is in force that dates from before an upgrade, or a change of `model`."""
    return bool(store.models.promoted()) and _BASE_NETWORK.read(store) != _base_network(config)


def retire_promoted(store: Store, who: str, now: float) -> None:
    """The base model is then in force. The others stay stored, to explain their decisions."""
    with store.transaction():
        for name in reversed(store.models.promoted()):
            store.audit.record(who, "model rolled back", now, model=name, why="The base network has changed.")
        store.models.set_promoted([])


def promote(config: Config, store: Store, name: str, who: str, now: float, why: str) -> None:
    stored_bundle(config, store, name)
    with store.transaction():
        store.models.set_promoted([*(other for other in store.models.promoted() if other != name), name])
        _BASE_NETWORK.write(store, _base_network(config))
        store.audit.record(who, "model promoted", now, model=name, why=why)


def roll_back(store: Store, who: str, now: float) -> str:
    """Returns the model that is no longer in force."""
    with store.transaction():
        promoted = store.models.promoted()
        if not promoted:
            raise InputError("No model has been promoted, so there is nothing to roll back.")
        store.models.set_promoted(promoted[:-1])
        store.audit.record(who, "model rolled back", now, model=promoted[-1])
    return promoted[-1]
