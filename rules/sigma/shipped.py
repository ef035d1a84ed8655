"""Our own rules. Each folder of them has its compiled form beside it, so that no start has to parse them."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

from foundation.errors import InputError
from rules.sigma.compilation import Cache, compiled, read_cache
from rules.sigma.compiled import CompiledRule, RuleFile
from rules.sigma.detections import Detections
from rules.sigma.files import placeholders_for

OWN_FOLDER = Path(__file__).parents[1] / "detections"
COMPILED_NAME = "compiled.txt"


def compile_folder(folder: Path) -> Cache:
    """A file that was edited since `python -m rules.sigma` last ran is compiled now."""
    paths, placeholders = sorted(folder.glob("*.yaml")), placeholders_for(folder) or placeholders_for(OWN_FOLDER)
    files = compiled([RuleFile(path.read_bytes(), placeholders) for path in paths], read_cache(folder / COMPILED_NAME))
    problems = [
        f"{path}: {each.reason}." for path, (_, file) in zip(paths, files, strict=True) for each in file.skipped
    ]
    if problems:
        raise InputError("\n".join(problems))
    return dict(files)


def folders() -> list[Path]:
    return sorted({path.parent for path in OWN_FOLDER.rglob("*.yaml")})


@cache
def shipped(folder: Path) -> Detections:
    """The rules of one folder, without those of its subfolders."""
    return Detections([_as_own(rule) for file in compile_folder(folder).values() for rule in file.rules])


def shipped_detections() -> Detections:
    return shipped(OWN_FOLDER)


def _as_own(rule: CompiledRule) -> CompiledRule:
    return replace(rule, match=replace(rule.match, own=True))
