"""The command that runs saved alerts. It needs neither Wazuh nor Slack."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from model.scorer import Scorer
from triage.cli.options import (
    PATH,
    model_option,
    optional_config,
    progress,
    refuse_to_overwrite,
    site_config,
    site_files,
)
from triage.config import Config, load_config, optional_path
from triage.engine.batch import Batch
from triage.engine.pipeline import Pipeline, batches
from triage.engine.runner import Runner
from triage.engine.site import Site
from triage.learning.registry import bundle_at, bundle_in_force
from triage.phrases import counted
from triage.records import Decision, Incident
from triage.store import Store, scratch_store
from triage.store.marks import LAST_SEQ
from triage.store.private_copy import forget_incidents, private_copy
from triage.upgrade import upgrade
from wazuh_integration.parser import NotAnAlert
from wazuh_integration.sources.files import read_lines

if TYPE_CHECKING:
    from slack_bot.cards import Cards


class Replay:
    """Decides alerts into a store that is thrown away, and counts only those."""

    def __init__(self, config: Config, store: Store, scorer: Scorer) -> None:
        self._config, self._store, self._scorer, self.site = config, store, scorer, Site(config)
        self._seq_before = LAST_SEQ.read(store)
        self._causes: Counter[str] = Counter()
        self._notified: set[int | None] = set()
        self._seconds = 0.0

    @cached_property
    def cards(self) -> "Cards":
        from slack_bot.cards import Cards

        return Cards(self._config, self._store, self.site)

    def run(self, lines: Iterable[bytes], shows: bool) -> Iterator[Batch]:
        """Without `shows`, no card and no report can be drawn afterwards."""
        began = time.perf_counter()
        parts = self._config, self._store, self.site, self._scorer
        runner = Runner(lambda: Pipeline(*parts, keeps_raw=shows, shows=shows, returns_fields=False))
        for number, some in enumerate(batches(progress(lines))):
            if self._seq_before and not number:
                self._rewind_to(some)
            for batch in runner.process(some):
                self._causes.update(cause.partition(" (byte")[0] for cause, _ in batch.rejected)
                self._notified.update(decision.incident for decision in batch.decisions if decision.notified)
                yield batch
        self._seconds = time.perf_counter() - began

    def _rewind_to(self, first_lines: Iterable[bytes]) -> None:
        """Alerts that the state already holds must not pass for repeats of the cards that they opened themselves."""
        for line in first_lines:
            with suppress(NotAnAlert):
                forget_incidents(self._store, since=self.site.parser.parse(line).time)
                return

    def incidents(self) -> Iterator[Incident]:
        return (incident for incident in self._store.incidents.since() if incident.last_seq > self._seq_before)

    def summarise(self, to_stderr: bool = False) -> None:
        totals, model = self._store.totals(), f"{self._scorer.bundle.name} on {self._scorer.provider}"
        decided = totals["forwarded"] + totals["suppressed"]
        listed = Counter(incident.listed for incident in self.incidents())
        summary = [
            f"{counted(decided, 'alert')} in {self._seconds:.1f} s, with model {model}",
            f"{totals['forwarded']:,} forwarded in {counted(listed.total(), 'incident')}, "
            f"{totals['suppressed']:,} suppressed, "
            f"{totals['rejected']:,} rejected, {counted(totals['duplicates'], 'duplicate')}",
            f"Of the incidents, {len(self._notified):,} called for an analyst, {listed[True]:,} only listed",
            *(f"  {count:,} rejected: {cause}" for cause, count in self._causes.most_common(10)),
        ]
        if self._config.sigma:
            library = self.site.sigma.library
            summary += [f"Sigma rules: {library.summary}", *(f"  {fault}" for fault in library.faults[:10])]
        click.echo("\n".join(summary), err=to_stderr)
        if self._causes and not decided:
            raise click.ClickException(
                "No line was an alert. Name Wazuh's alerts.json, its archives, or JSON from the indexer."
            )

    def write_report(self, path: Path, synthetic: bool = False) -> None:
        from triage.reports.html import render_report

        path.write_text(render_report(self._config, self._store, synthetic=synthetic), "utf-8")


def _decision_line(decision: Decision) -> dict[str, object]:
    return {
        "id": decision.alert.id,
        "verdict": decision.verdict,
        "reason": decision.reason,
        "findings": list(dict.fromkeys(finding.name for finding in decision.findings)),
        "score": decision.score,
        "prior": decision.prior,
        "incident": decision.incident,
        "notified": decision.notified,
    }


def _write_decisions(results: Iterable[Batch], path: Path | None) -> None:
    """Goes through all the results, whether or not there is a file to write."""
    encode = msgspec.json.Encoder().encode_lines
    # The file is opened at the first write, so a mistyped input does not empty it.
    with click.open_file(str(path), "wb", lazy=True) if path else nullcontext() as out:
        for batch in results:
            if out:
                out.write(encode(map(_decision_line, batch.decisions)))
        if out:
            out.write(b"")


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@optional_config
@model_option
@click.option("--from-state", is_flag=True, help="Start from a copy of the service's baseline, rules and model.")
@click.option("--decisions", type=PATH, help="Write one JSON line for each alert.")
@click.option("--cards", type=PATH, help="Write every incident's final card as plain text.")
@click.option("--report", type=PATH, help="Write an HTML report.")
def replay(
    files: tuple[Path, ...],
    config_file: Path | None,
    model: Path | None,
    from_state: bool,
    decisions: Path | None,
    cards: Path | None,
    report: Path | None,
) -> None:
    """Run saved alerts through the pipeline, by default from a blank history. Posts and changes nothing.

    FILES are alerts.json, .json.gz, JSON arrays, indexer dumps, folders of those, or - for standard input.
    """
    config = site_config(config_file) if from_state else load_config(config_file)
    refuse_to_overwrite([decisions, cards, report], [*files, *site_files(config_file, config)])
    with private_copy(config.state, upgrade=partial(upgrade, config)) if from_state else scratch_store() as store:
        if from_state and not model:
            bundle = bundle_in_force(config, store)
        else:
            bundle = bundle_at(model or optional_path(config.model))
        replayed = Replay(config, store, Scorer(bundle, config.device))
        _write_decisions(replayed.run(read_lines(files), bool(report or cards)), decisions)
        replayed.summarise(to_stderr=Path("-") in (decisions, cards))
        if cards:
            from slack_bot.terminal import as_sent

            with click.open_file(str(cards), "w", "utf-8") as text:
                text.writelines(f"{as_sent(replayed.cards.draw(incident))}\n" for incident in replayed.incidents())
        if report:
            replayed.write_report(report)


COMMANDS: list[click.Command] = [replay]
