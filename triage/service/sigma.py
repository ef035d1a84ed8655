"""Takes up changes to the site's Sigma rules, and tells the log, the audit log, `status` and the leads."""

import logging

from foundation.errors import InputError
from foundation.hashing import short_hash
from rules.sigma.watching import WatchedLibrary
from triage.config import Config
from triage.messages import Item, Message
from triage.phrases import counted
from triage.store import Store
from triage.store.marks import Mark

log = logging.getLogger(__name__)
# What `status` shows, which must not have to load the rules itself.
SIGMA_SUMMARY = Mark("sigma summary", "")
_DIGEST, _FAULTS_TOLD = Mark("checksum Sigma rules", ""), Mark("sigma faults", "")
_MOST_LISTED = 10


class SigmaReloads:
    def __init__(self, config: Config, store: Store, watched: WatchedLibrary) -> None:
        self._leads, self._store, self._watched = config.slack.leads, store, watched
        self._is_recorded = False
        # One bad rule among thousands leaves the service healthy. A path that has gone does not.
        self.problem = ""

    def reload(self, now: float) -> None:
        try:
            if self._watched.reload():
                self.problem, self._is_recorded = "", False
        except InputError as error:
            self.problem = "The Sigma rules cannot be reloaded. The last good version stays in force."
            log.error("%s %s", self.problem, error)
            self._tell_leads(self.problem, [str(error)], now)
        if not self._is_recorded:
            self._record(now)
            self._is_recorded = True

    def _record(self, now: float) -> None:
        store, library, paths = self._store, self._watched.library, list(map(str, self._watched.paths))
        faults = library.faults
        for fault in faults[:_MOST_LISTED]:
            log.error("A Sigma rule is not loaded: %s", fault)
        log.info("Sigma rules: %s", library.summary)
        digest, told = library.detections.digest if paths else "", short_hash(*faults) if faults else ""
        with store.transaction():
            SIGMA_SUMMARY.write(store, library.summary)
            if _DIGEST.read(store) != digest:
                _DIGEST.write(store, digest)
                detail = {"files": paths, "sha256": digest, "rules": sum(library.loaded.values())}
                store.audit.record("owner of the files", "Sigma rules changed", now, **detail)
            if _FAULTS_TOLD.read(store) != told:
                _FAULTS_TOLD.write(store, told)
                if faults:
                    title = f"The Sigma rules have {counted(len(faults), 'error')}. All other rules are in force."
                    self._tell_leads(title, faults[:_MOST_LISTED], now)

    def _tell_leads(self, title: str, lines: list[str], now: float) -> None:
        self._store.outbox.queue_message(Message(title, tuple(map(Item, lines)), self._leads), now)
