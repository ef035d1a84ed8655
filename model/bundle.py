"""A model on disk: one folder with the ONNX network and a JSON manifest."""

from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec

from model.features import FEATURES
from model.settings import Settings
from wazuh_integration.errors import InputError

FORMAT = 1
DEFAULT_BUNDLE = Path(__file__).parent / "default"
MANIFEST, NETWORK = "manifest.json", "network.onnx"
_FIX = "Restore the bundle from a copy, or make a new one with `wazuh-triage train`."


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    features: tuple[str, ...] = FEATURES
    threshold: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    settings: Settings
    # For each kind of alert that training covered, the highest counts that it reached there: see `model.grounds`.
    grounds: dict[str, tuple[int, int]]
    data: dict[str, Any]
    checksum: str


class Bundle(msgspec.Struct, frozen=True):
    manifest: Manifest
    network: bytes

    @property
    def name(self) -> str:
        return sha256(msgspec.json.encode(self.manifest)).hexdigest()[:12]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / NETWORK).write_bytes(self.network)
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(self.manifest), indent=1) + b"\n")


def checksum(content: bytes) -> str:
    return f"sha256:{sha256(content).hexdigest()}"


def load_bundle(folder: Path = DEFAULT_BUNDLE) -> Bundle:
    path = folder / MANIFEST
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if fields.get("format") != FORMAT:
            raise InputError(f"{path}: `format` is {fields.get('format')}, but this release reads {FORMAT}. Upgrade wazuh-triage.")
        manifest = msgspec.convert(fields, Manifest)
        network = (folder / NETWORK).read_bytes()
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. `model` must name a folder that `wazuh-triage train` wrote.") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}. {_FIX}") from None
    if manifest.features != FEATURES:
        raise InputError(f"{path}: `features` are not those that this release computes. {_FIX}")
    if manifest.checksum != checksum(network):
        raise InputError(f"{folder / NETWORK}: does not match `checksum` in {MANIFEST}. {_FIX}")
    return Bundle(manifest, network)
