"""What the service does by the clock, beside deciding alerts."""

import logging
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from foundation.clocks import Jumps, has_passed
from foundation.history import DAY, HOUR
from slack_bot.delivery.reminders import remind
from triage.audit.hidden_totals import record_hidden_totals
from triage.config import Config
from triage.engine.site import Change, Site
from triage.messages import Item, Message
from triage.reports.digest import post_digest_if_due
from triage.reports.drill import WeeklyDrill
from triage.responses.follow_up import follow_up
from triage.service.sigma import SigmaReloads
from triage.service.silence import Silence
from triage.service.upkeep import DamageCheck, Pruning
from triage.store import Store
from triage.store.marks import ALIVE, SLACK_FAILING_SINCE, Mark
from triage.store.periodic import Periodic
from triage.tuning.blocked_rules import BlockedRules
from triage.webhooks.wazuh_events import page_through_wazuh, skip_write_back, write_back

log = logging.getLogger(__name__)
Job = Callable[[float], None]
_SLACK_DOWN_S = 900
# A clock that has jumped this far is probably wrong, and may be put right in a moment. Jobs wait that long for it.
_WILD_JUMP_S, _SETTLE_S = 2 * DAY, 30
_PAGED, _RETRAINED = Periodic("paged"), Periodic("retrained")


class PeriodicJobs:
    def __init__(
        self,
        config: Config,
        config_file: Path | None,
        store: Store,
        site: Site,
        started: float,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self._config, self._config_file, self._store, self._site = config, config_file, store, site
        self._monotonic, self._jumps = monotonic, Jumps(started, monotonic)
        self._settled_at = 0.0
        self._note_jump(started - (ALIVE.read(store) or started))
        self._retraining: subprocess.Popen[bytes] | None = None
        self._bad_edits: dict[str, str] = {}
        self._pruning, self._damage_check = Pruning(config, store, monotonic), DamageCheck(config, store)
        self._sigma = SigmaReloads(config, store, site.sigma)
        self._drill = WeeklyDrill(config, store)
        self.silence = Silence(store, site, config.silence_minutes * 60)
        # These run in every round, whatever the clock says.
        self._constant: list[Job] = [
            self._reload,
            self._sigma.reload,
            self._write_back,
            BlockedRules(config, store, site).report,
        ]
        # The seconds between two runs of each of the others.
        self._periods: dict[Job, float] = {
            self._pruning.run: 60,
            self._escalate: min(config.slack.escalate_after_minutes * 6, 10) or 10,
            self._report_silence: min(config.silence_minutes * 6, 30) or 30,
            self._drill.start_if_due: 20,
            self._digest: 20,
            self._page: 10,
            partial(follow_up, config, store): min(config.ask.wait_minutes * 6, 10),
            self._note_alive: 60,
            partial(record_hidden_totals, config, store): 60,
            self._retrain: 60,
            self._damage_check.run: 60,
        }
        self._last: dict[Job, float] = {}
        for change in site.current():
            self._audit(change, started)

    @property
    def problems(self) -> list[str]:
        return list(
            filter(
                None,
                (*self._bad_edits.values(), self._sigma.problem, self._damage_check.problem, self._pruning.problem),
            )
        )

    def run_due(self, now: float) -> None:
        if jump := self._jumps.since_last_look(now):
            self.silence.restart()
            self._note_jump(jump)
        for job in self._constant:
            job(now)
        if self._monotonic() < self._settled_at:
            return
        for job, period in self._periods.items():
            if has_passed(period, self._last.get(job, 0), now):
                self._last[job] = now
                job(now)

    def stop(self) -> None:
        self._drill.wait()
        if self._retraining and self._retraining.poll() is None:
            self._retraining.terminate()
            self._retraining.wait()

    def _note_jump(self, seconds: float) -> None:
        if abs(seconds) > _WILD_JUMP_S:
            self._settled_at = self._monotonic() + _SETTLE_S

    def _tell_leads(self, title: str, lines: list[str], now: float) -> None:
        self._store.outbox.queue_message(Message(title, tuple(map(Item, lines[:10])), self._config.slack.leads), now)

    def _audit(self, change: Change, now: float) -> None:
        store, checksum = self._store, Mark(f"checksum {change.name}", "")
        if checksum.read(store) == change.checksum:
            return
        who = f"owner of the file (uid {change.paths[0].stat().st_uid})"
        detail = {"files": list(map(str, change.paths)), "sha256": change.checksum, **self._site.contents(change.name)}
        with store.transaction():
            checksum.write(store, change.checksum)
            store.audit.record(who, f"{change.name} changed", now, **detail)

    def _reload(self, now: float) -> None:
        for change in self._site.reload():
            self._bad_edits.pop(change.name, None)
            if change.problem:
                title = f"The edit to the {change.name} was refused. The last good version stays in force."
                self._bad_edits[change.name] = title
                log.error("%s %s", title, change.problem)
                self._tell_leads(title, change.problem.splitlines(), now)
            else:
                log.info("Reloaded the %s", change.name)
                self._audit(change, now)

    def _write_back(self, now: float) -> None:
        if self._config.shadow:
            skip_write_back(self._store)
        elif self._config.write_back:
            write_back(self._store, self._config.state)

    def _escalate(self, now: float) -> None:
        remind(self._config, self._store, now)

    def _report_silence(self, now: float) -> None:
        if self._config.silence_minutes and not self._config.shadow:
            self.silence.report(now)
        else:
            self.silence.record(now)

    def _digest(self, now: float) -> None:
        post_digest_if_due(self._config, self._store, self._site, now)

    def _page(self, now: float) -> None:
        """Raises an alert in Wazuh once an hour while Slack accepts nothing."""
        store, since = self._store, SLACK_FAILING_SINCE.read(self._store)
        if since > now + _SLACK_DOWN_S:
            # The failure began while the clock was ahead, so it is timed afresh.
            SLACK_FAILING_SINCE.write(store, now)
        elif since and now - since >= _SLACK_DOWN_S and _PAGED.is_due(store, HOUR, now):
            page_through_wazuh(self._config.state, store.outbox.pending(), round((now - since) / 60))
            _PAGED.done(store, now)

    def _note_alive(self, now: float) -> None:
        ALIVE.write(self._store, now)

    def _retrain(self, now: float) -> None:
        every = self._config.learning.every_days * DAY
        if not every or not self._config_file or (self._retraining and self._retraining.poll() is None):
            return
        if now - _RETRAINED.last(self._store, now) >= every:
            _RETRAINED.done(self._store, now)
            command = [sys.executable, "-m", "triage", "retrain", "--scheduled", "--config", str(self._config_file)]
            self._retraining = subprocess.Popen(command, stdin=subprocess.DEVNULL)
