"""The labelled commands, URLs and operations that the text model is trained on."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus.commands import Commands
from benchmarks.corpus.recordings import Recordings
from benchmarks.corpus.site import FALSE_ALARM, FOLDS, THREAT, Site
from model.text import Kind, Text, normalised, text_of
from model.training.text import Sample
from triage.scenarios.alerts import Agent, raised
from wazuh_integration.parser import parse

# For each kind of text and source, the harmless and the hostile lists of templates.
_TEMPLATES = {
    (Kind.COMMAND, "synthetic, Windows"): (
        ("windows_admin", "windows_agents", "windows_installers", "service_programs"),
        ("windows_hostile", "hostile_services"),
    ),
    (Kind.COMMAND, "synthetic, Linux"): (("linux_admin",), ("linux_hostile",)),
    (Kind.URL, "synthetic"): (("missing_pages",), ("hostile_requests",)),
    (Kind.OPERATION, "synthetic"): (("harmless_operations",), ("hostile_operations", "destructive_operations")),
}
_FILLINGS, _MOST_OF_A_RECORDING = 3, 8
_HOST = Agent("001", "WS001", "10.20.0.2")


class _Filler(Site):
    """Fills templates of both labels with the same everyday words, so that none of them predicts a label."""

    def word(self) -> str:
        return self.rng.choice(self.vocabulary["nouns"]) if self.chance(0.7) else super().word()


def samples(data: Path) -> list[Sample]:
    """A text that several folds have is in each of them, as a site also meets commands that training had."""
    distinct = {
        (fold, text.kind, normalised(text)): Sample(text, hostile, source, fold)
        for fold in range(FOLDS)
        for text, hostile, source in _of_fold(data, fold)
    }
    return list(distinct.values())


def _of_fold(data: Path, fold: int) -> Iterator[tuple[Text, bool, str]]:
    filler, recordings = _Filler("texts", 0, fold), Recordings.read(data, fold)
    commands = Commands.read(data, fold, recordings.everyday)
    for name, platform in (("Windows", commands.windows), ("Linux", commands.linux)):
        for templates, hostile, source in (
            (platform.blatant + platform.subtle, True, f"Atomic Red Team, {name}"),
            (platform.everyday, False, f"manuals, {name}"),
        ):
            yield from ((Text(Kind.COMMAND, filler.fill(template)), hostile, source) for template in templates)
    yield from _recorded(recordings, filler.rng)
    for (kind, source), lists in _TEMPLATES.items():
        for hostile, names in zip((False, True), lists, strict=True):
            for name in names:
                for template in filler.vocabulary[name] * _FILLINGS:
                    has_parent = name in ("windows_agents", "windows_installers")
                    yield Text(kind, filler.fill(template.split(" > ", has_parent)[-1])), hostile, source


def _recorded(recordings: Recordings, rng: random.Random) -> Iterator[tuple[Text, bool, str]]:
    for recording in (*recordings.attacks, *recordings.engine_attacks, *recordings.background, *recordings.ordinary):
        texts = {
            text: alert.label == THREAT
            for alert in recording
            if alert.label in (THREAT, FALSE_ALARM)
            and (text := text_of(parse(raised(alert.on(_HOST, "user"), _HOST, 1e9))))
            and text.kind is Kind.COMMAND
        }
        hostile = [text for text, is_threat in texts.items() if is_threat]
        # Some logs hold hundreds of variants of one command.
        yield from ((text, True, "recorded") for text in rng.sample(hostile, min(len(hostile), _MOST_OF_A_RECORDING)))
        yield from ((text, False, "recorded") for text, is_threat in texts.items() if not is_threat)
