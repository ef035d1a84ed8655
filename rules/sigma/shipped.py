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


def _files_of(folder: Path) -> dict[Path, RuleFile]:
    placeholders = placeholders_for(folder) or placeholders_for(OWN_FOLDER)
    return {path: RuleFile(path.read_bytes(), placeholders) for path in sorted(folder.glob("*.yaml"))}


def compile_folder(folder: Path, cache: Cache) -> Cache:
    sources = _files_of(folder)
    files = compiled(list(sources.values()), cache)
    problems = [f"{path}{each}" for path, (_, file) in zip(sources, files, strict=True) for each in file.skipped]
    if problems:
        raise InputError("\n".join(problems))
    # What was measured differs between machines, and our own rules count against no limit.
    return {
        digest: replace(file, rules=tuple(replace(rule, slow_regexes=0) for rule in file.rules))
        for digest, file in files
    }


def folders() -> list[Path]:
    return sorted({path.parent for path in OWN_FOLDER.rglob("*.yaml")})


@cache
def shipped(folder: Path) -> Detections:
    """The rules of one folder, without those of its subfolders. A file that was edited is compiled now."""
    files = compile_folder(folder, read_cache(folder / COMPILED_NAME))
    return Detections([_as_own(rule) for file in files.values() for rule in file.rules])


def shipped_detections() -> Detections:
    return shipped(OWN_FOLDER)


def _as_own(rule: CompiledRule) -> CompiledRule:
    return replace(rule, match=replace(rule.match, own=True))
