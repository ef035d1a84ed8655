"""The virtual environment, and the folder of wheels for a machine without an index."""

import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wazuh_integration.installer.changes import InstallError, run

SOURCE = Path(__file__).parents[2]
_PACKAGES = ("triage", "slack_bot", "model", "rules", "wazuh_integration", "foundation")
# From release 1.27 on, the runtime uses CUDA 13, which needs driver 580 and a card of the Turing generation or later.
# CUDA 12 needs driver 525, and runs on every later one.
_CUDA_13, _CUDA_12 = "onnxruntime-gpu[cuda,cudnn]", "onnxruntime-gpu[cuda,cudnn]<1.27"


def run_installed(*command: str | Path, **options: Any) -> str:
    """Without our own source on the path, which pip would take for an installed copy."""
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return run(*command, env=clean, cwd="/", **options)


def _python(venv: Path, *arguments: str | Path) -> str:
    return run_installed(venv / "bin/python", *arguments)


def _copy_of_source(folder: Path) -> Path:
    """pip builds in place, and would leave root's files in the checkout."""
    for name in _PACKAGES:
        shutil.copytree(SOURCE / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(SOURCE / name, folder)
    return folder


def has_gpu_runtime(venv: Path) -> bool:
    return any(venv.glob("lib/*/site-packages/onnxruntime_gpu-*"))


def gpu_runtime() -> str:
    """The requirement that suits this machine's driver. It says which that is."""
    try:
        answer = run("nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader")
    except InstallError:
        answer = ""
    if not (card := re.search(r"^(\d+)[\d.]*, (\d+\.\d+)", answer, re.MULTILINE)):
        print("nvidia-smi reports no GPU here. Taking CUDA 12, which needs NVIDIA's driver 525 or later.")
        return _CUDA_12
    driver, generation = int(card[1]), float(card[2])
    if driver < 525:
        raise InstallError(f"NVIDIA's driver is {driver}, and the GPU needs 525 or later. Upgrade it, or use --cpu.")
    newest = driver >= 580 and generation >= 7.5
    print(f"NVIDIA's driver is {driver}, and the card's compute capability {generation}. Taking CUDA {12 + newest}.")
    return _CUDA_13 if newest else _CUDA_12


def own_wheel(wheels: Path) -> Path:
    found = sorted(wheels.glob("wazuh_triage-*.whl"), key=lambda wheel: wheel.stat().st_mtime)
    if not found:
        raise InstallError(
            f"{wheels}: holds no wazuh_triage wheel. Make the folder with: ./install.sh --build-wheels DIR"
        )
    return found[-1]


def build(venv: Path, gpu: str, wheels: Path | None) -> None:
    """`gpu` is empty, or what `gpu_runtime` gave."""
    run(sys.executable, "-m", "venv", venv)
    install = ["-m", "pip", "install", "--quiet", *(["--no-index", "--find-links", str(wheels)] if wheels else [])]
    with TemporaryDirectory() as scratch:
        _python(venv, *install, own_wheel(wheels) if wheels else _copy_of_source(Path(scratch)))
    if gpu:
        # The two runtimes share a folder, and pip sees no conflict.
        _python(venv, "-m", "pip", "uninstall", "--yes", "onnxruntime")
        _python(venv, *install, gpu)
    _python(venv, "-c", "from model import bundle, scorer; scorer.Scorer(bundle.load_bundle(), 'cpu')")


def build_wheels(folder: Path, gpu: bool) -> None:
    if gpu:
        print("The driver of the other machine is not known. Taking CUDA 12, which needs NVIDIA's driver 525 or later.")
    with TemporaryDirectory() as scratch:
        run(sys.executable, "-m", "venv", venv := Path(scratch, "venv"))
        source = _copy_of_source(Path(scratch, "source"))
        _python(venv, "-m", "pip", "wheel", "--quiet", "--wheel-dir", folder, source, *[_CUDA_12] * gpu)
