"""A model on disk: one folder with the ONNX network and a JSON manifest. Nothing in it is pickled."""

from collections.abc import Mapping
from functools import cache, cached_property
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any
from zipfile import BadZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from foundation.errors import InputError
from model.features import FEATURES, INPUTS
from model.settings import Settings
from model.text import TextModel

FORMAT = 3
DEFAULT_BUNDLE = Path(__file__).parent / "default"
MANIFEST, NETWORK, SIGNATURE = "manifest.json", "network.onnx", "signature.json"
# Fine-tuning starts from the weights. All retraining rehearses some of the first training windows.
WEIGHTS, REHEARSAL = "weights.npz", "rehearsal.npz"
SITE_FOREST, SITE_MEMORY = "site.onnx", "site.json"
# Bundles have a text model from format 3 on.
TEXT_MODEL = "text.npz"
_FILES = (MANIFEST, NETWORK, TEXT_MODEL, WEIGHTS, REHEARSAL, SITE_FOREST, SITE_MEMORY, SIGNATURE)
_FIX = "Restore the bundle from a copy, or make a new one with `wazuh-triage train`."


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    features: tuple[str, ...] = INPUTS
    threshold: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    settings: Settings
    # The kinds of alert that were noise in training, with their highest counts there: see `model.noise_list`.
    grounds: dict[str, tuple[int, int]]
    data: dict[str, Any]
    # Of the network, and of each other file.
    checksum: str = ""
    attachments: dict[str, str] = {}


class Bundle(msgspec.Struct, frozen=True, dict=True):
    manifest: Manifest
    files: dict[str, bytes]

    @property
    def name(self) -> str:
        return sha256(self.files[MANIFEST]).hexdigest()[:12]

    @cached_property
    def text_model(self) -> TextModel | None:
        return TextModel(**self.arrays(TEXT_MODEL)) if TEXT_MODEL in self.files else None

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return dict(np.load(BytesIO(self.files[name]), allow_pickle=False))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            (folder / name).unlink(missing_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)


def _checksum(content: bytes) -> str:
    return f"sha256:{sha256(content).hexdigest()}"


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    file = BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def pack_text_model(model: TextModel) -> bytes:
    return pack_arrays({"weights": model.weights, "lines": model.lines})


def assemble(manifest: Manifest, files: Mapping[str, bytes]) -> Bundle:
    """An unsigned bundle of these files, with their checksums filled in."""
    files = {name: content for name, content in files.items() if name not in (MANIFEST, SIGNATURE)}
    attachments = {name: _checksum(content) for name, content in files.items() if name != NETWORK}
    manifest = msgspec.structs.replace(manifest, checksum=_checksum(files[NETWORK]), attachments=attachments)
    return Bundle(manifest, files | {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n"})


def load_bundle(folder: Path = DEFAULT_BUNDLE) -> Bundle:
    try:
        present = [name for name in _FILES if name in (MANIFEST, NETWORK) or (folder / name).exists()]
        return read_bundle({name: (folder / name).read_bytes() for name in present}, str(folder))
    except OSError as error:
        fix = "`model` must name a folder that `wazuh-triage train` wrote."
        raise InputError(f"{error.filename}: {error.strerror}. {fix}") from None


@cache
def shipped_text_model() -> TextModel:
    """For training a network, and for bundles that have no text model of their own."""
    return TextModel(**np.load(DEFAULT_BUNDLE / TEXT_MODEL, allow_pickle=False))


def read_bundle(files: dict[str, bytes], where: str) -> Bundle:
    path = f"{where}/{MANIFEST}"
    try:
        fields = msgspec.json.decode(files[MANIFEST], type=dict[str, Any])
        if fields.get("format") not in range(1, FORMAT + 1):
            found = fields.get("format")
            raise InputError(
                f"{path}: `format` is {found}, but this release reads up to {FORMAT}. Upgrade wazuh-triage."
            )
        manifest = msgspec.convert(fields, Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}. {_FIX}") from None
    if not set(manifest.features) <= set(FEATURES):
        raise InputError(f"{path}: `features` are not those that this release computes. {_FIX}")
    expected = manifest.attachments | {NETWORK: manifest.checksum}
    for name in sorted({*expected, *files} - {MANIFEST, SIGNATURE}):
        if name not in files or expected.get(name) != _checksum(files[name]):
            raise InputError(f"{where}/{name}: is missing, or does not match its `checksum` in {MANIFEST}. {_FIX}")
    bundle = Bundle(manifest, files)
    try:
        if bundle.text_model is None and manifest.format >= 3:
            raise ValueError("it is missing")
    except (ValueError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(f"{where}/{TEXT_MODEL}: cannot be read ({error}). {_FIX}") from None
    return bundle
