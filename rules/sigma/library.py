"""Loads the rules that the config's `sigma` names, and says what became of each."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from foundation.documents import suggestion
from foundation.errors import InputError
from foundation.hashing import short_hash
from rules.detections.fields import ROLE_FIELDS
from rules.sigma.compilation import Cache, compiled, read_cache, write_cache
from rules.sigma.compiled import KEYWORDS, CompiledFile, CompiledRule, RuleFile, Skipped, one_line
from rules.sigma.detections import Detections
from rules.sigma.fields import plain_name
from rules.sigma.files import content_of, placeholders_for, rule_files
from rules.sigma.log_sources import OWN_SOURCE, known_as
from rules.sigma.shipped import shipped_detections

log = logging.getLogger(__name__)
_MOST_BYTES = 128 << 20
# Of all rules together. Each is more than ten times what SigmaHQ's whole release needs.
_MOST_RULES, _MOST_REGEX_SIZE, _MOST_TEXT_SIZE = 40_000, 500_000, 10_000_000
_MOST_SLOW_REGEXES = 20
_ROLES = frozenset((KEYWORDS, *map(plain_name, ROLE_FIELDS)))


class Library(Struct, frozen=True):
    # With our own rules.
    detections: Detections
    # How many rules each configured path gave.
    loaded: dict[Path, int] = {}
    skipped: tuple[Skipped, ...] = ()
    # The last version of each file that gave any rules.
    last_good: dict[Path, CompiledFile] = {}

    @property
    def faults(self) -> list[str]:
        """What somebody should put right."""
        return [str(each) for each in self.skipped if not each.harmless]

    @property
    def summary(self) -> str:
        theirs, faults = sum(self.loaded.values()), len(self.faults)
        text = f"{len(self.detections.rules) - theirs:,} shipped and {theirs:,} from `sigma` in the config"
        left_out = [f"{faults:,} with an error"] * bool(faults)
        left_out += [f"{count:,} because {cause}" for cause, count in self.harmless_causes().items()]
        return f"{text}. Not loaded: {', '.join(left_out)}" if left_out else text

    def harmless_causes(self) -> Counter[str]:
        return Counter(each.reason.partition(" (")[0] for each in self.skipped if each.harmless)


def load(
    paths: Sequence[Path], cache_folder: Path | None = None, before: Library | None = None, known: Cache | None = None
) -> Library:
    """A bad rule or file is left out, with its reason. Raises `InputError` only for a path that is not there.

    A file that is broken now, but gave rules to the library `before`, keeps those. Files in `known` are not compiled.
    """
    if not paths:
        return Library(shipped_detections())
    shelf, last_good = _Shelf(), {}
    for path in dict.fromkeys(paths):
        for file_path, file in _compiled_files(path, cache_folder, known or {}):
            is_broken = not file.rules and any(not each.harmless for each in file.skipped)
            kept = before.last_good.get(file_path) if before and is_broken else None
            for each in file.skipped:
                reason = (
                    f"{each.sentence} Its last good version stays in force until a restart" if kept else each.reason
                )
                shelf.skipped.append(Skipped(_place(file_path, each.place), reason, each.harmless))
            if (good := kept or file).rules:
                last_good[file_path] = good
            for rule in good.rules:
                shelf.add(path, replace(rule, place=_place(file_path, rule.place)))
    counts = Counter(path for path, _ in shelf.rules.values())
    rules = [*shipped_detections().rules, *(rule for _, rule in shelf.rules.values())]
    return Library(Detections(rules), {path: counts[path] for path in paths}, tuple(shelf.skipped), last_good)


def _place(path: Path, member: str) -> str:
    """A file's name may hold line breaks, and bytes that are no text."""
    return f"{one_line(str(path))}, {member}" if member else one_line(str(path))


def _compiled_files(path: Path, cache_folder: Path | None, known: Cache) -> Iterator[tuple[Path, CompiledFile]]:
    try:
        path.stat()
        paths, placeholders = rule_files(path), placeholders_for(path)
    except OSError as error:
        fix = "Correct `sigma` in the config, or fetch SigmaHQ's rules with: wazuh-triage sigma update"
        raise InputError(f"{path}: {error.strerror}. {fix}") from None
    except InputError as error:
        yield path, CompiledFile(skipped=(Skipped("", str(error)),))
        return
    files: dict[Path, RuleFile] = {}
    room = _MOST_BYTES
    for each in paths:
        try:
            content = content_of(each)
            if len(content) + len(placeholders) > room:
                raise InputError(f"the rule files in {path} are larger than {_MOST_BYTES >> 20} MB together")
            room -= len(content) + len(placeholders)
            files[each] = RuleFile(content, placeholders)
        except InputError as error:
            yield each, CompiledFile(skipped=(Skipped("", str(error)),))
    cache_file = cache_folder and cache_folder / f"sigma-{short_hash(str(path.absolute()))}.cache"
    cache = read_cache(cache_file) if cache_file else {}
    results = compiled(list(files.values()), cache | known)
    lasting = {digest: file for digest, file in results if not file.interrupted}
    if cache_file and lasting.keys() != cache.keys():
        _keep(cache_file, lasting)
    yield from zip(files, (file for _, file in results), strict=True)


def _keep(cache_file: Path, cache: Cache) -> None:
    try:
        cache_file.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_cache(cache_file, cache)
    except OSError as error:
        log.warning("%s: %s. So the Sigma rules will be compiled again at the next start.", cache_file, error.strerror)


def cache_folder_for(state: Path) -> Path | None:
    """The service's state where there is one. Commands that run without it use the user's own cache."""
    if os.access(state, os.W_OK):
        return state
    with suppress(RuntimeError):
        user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        if os.access(user_cache if os.access(user_cache, os.F_OK) else user_cache.parent, os.W_OK):
            return user_cache / "wazuh-triage"
    return None


class _Shelf:
    """Takes the site's rules one by one, within the limits on all of them together."""

    def __init__(self) -> None:
        # By id, each with the configured path that gave it.
        self.rules: dict[str, tuple[Path, CompiledRule]] = {}
        self.skipped: list[Skipped] = []
        self._own_ids = shipped_detections().by_id.keys()
        self._regex_size = self._text_size = self._slow_regexes = 0

    def add(self, path: Path, rule: CompiledRule) -> None:
        match = rule.match
        if skipped := why_unusable(rule) or self._lacks_room(rule):
            self.skipped.append(skipped)
            return
        earlier = self.rules.get(match.id)
        if match.id in self._own_ids or (earlier and earlier[1].match.title != match.title):
            # Somebody began a new rule from a copy of another. Both are wanted.
            rule = replace(rule, match=replace(match, id=f"{match.id}-{short_hash(match.title)}"))
            earlier = self.rules.get(rule.match.id)
        if earlier:
            reason = f"a later rule has the same id and title ({rule.place})"
            self.skipped.append(Skipped(earlier[1].place, reason, harmless=True))
        self.rules[rule.match.id] = path, rule
        self._regex_size += rule.regex_size
        self._text_size += rule.text_size
        self._slow_regexes += rule.slow_regexes

    def _lacks_room(self, rule: CompiledRule) -> Skipped | None:
        if self._slow_regexes + rule.slow_regexes > _MOST_SLOW_REGEXES:
            reason = (
                f"its regular expressions are too slow: all rules together may have {_MOST_SLOW_REGEXES} slow ones. "
                "Write .* in place of a counted repeat such as .{0,200}"
            )
        elif (
            len(self.rules) >= _MOST_RULES
            or self._regex_size + rule.regex_size > _MOST_REGEX_SIZE
            or self._text_size + rule.text_size > _MOST_TEXT_SIZE
        ):
            reason = "with it, the rules would be too many or too large together. Remove some"
        else:
            return None
        return Skipped(rule.place, f'"{rule.match.title}": {reason}')


def why_unusable(rule: CompiledRule) -> Skipped | None:
    """A rule with a misspelt log source or role would never match, and nobody would notice."""
    source = known_as(rule.log_source)
    if source is None:
        return Skipped(rule.place, f"we do not read that log source ({rule.log_source})", harmless=True)
    for check in rule.checks if source == OWN_SOURCE else ():
        if plain_name(check.field) not in _ROLES:
            advice = suggestion(check.field, list(ROLE_FIELDS))
            return Skipped(
                rule.place, f'"{rule.match.title}": `product: wazuh-triage` has no field `{check.field}`. {advice}'
            )
    return None
