import json
import os
import shutil
import subprocess
import sys

import pytest

from foundation.errors import InputError
from model.bundle import DEFAULT_BUNDLE, TEXT_MODEL, assemble, load_bundle, pack_arrays, read_bundle
from model.runtime import CUDA
from model.scorer import Scorer
from tests.support import scorer


@pytest.mark.parametrize(
    ("name", "edit", "named"),
    [
        ("network.onnx", lambda content: content + b"\0", "network.onnx"),
        ("weights.npz", lambda content: content[:-1], "weights.npz"),
        ("text.npz", lambda content: content[:-1], "text.npz"),
        ("manifest.json", lambda content: content[:99], "manifest.json"),
        ("manifest.json", lambda content: json.dumps(json.loads(content) | {"format": 99}).encode(), "`format` is 99"),
        ("manifest.json", lambda content: json.dumps(json.loads(content) | {"threshold": 7}).encode(), "threshold"),
        ("manifest.json", lambda content: content.replace(b'"level"', b'"other"'), "`features`"),
    ],
)
def test_a_bad_bundle_is_named(tmp_path, name, edit, named):
    shutil.copytree(DEFAULT_BUNDLE, tmp_path / "b")
    (tmp_path / "b" / name).write_bytes(edit((DEFAULT_BUNDLE / name).read_bytes()))
    with pytest.raises(InputError, match=named):
        load_bundle(tmp_path / "b")


@pytest.mark.parametrize(
    "content", [None, b"", b"PK\3\4", pack_arrays({"weights": [1], "lines": [1]}), pack_arrays({})]
)
def test_a_text_model_that_is_missing_or_malformed_is_named(content):
    shipped = load_bundle()
    files = {name: each for name, each in (shipped.files | {TEXT_MODEL: content}).items() if each is not None}
    with pytest.raises(InputError, match=TEXT_MODEL):
        read_bundle(assemble(shipped.manifest, files).files, "b")


def test_demanding_cuda_fails_loudly_without_it():
    if Scorer(scorer().bundle, "auto").provider == CUDA:
        pytest.skip("this machine has CUDA")
    with pytest.raises(InputError, match="`device` is cuda"):
        Scorer(scorer().bundle, "cuda")


def test_telemetry_is_off_before_the_runtime_loads():
    spy = """
import os, sys
def spy(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(spy)
import triage.cli.replay
"""
    assert (
        subprocess.check_output([sys.executable, "-c", spy], env=os.environ | {"ORT_DISABLE_TELEMETRY": "0"}, text=True)
        == "1\n"
    )
