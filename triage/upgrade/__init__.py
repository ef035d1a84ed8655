"""Brings a state up to date before it decides an alert. Older formats are converted here, and once.

Release 0.2.0's history needs only `second_release`, which takes seconds. The first release kept a baseline of rules and
programs, without details, so its state takes three more stages: `verdicts`, `older_routine` and `relearning`. Each
stores its work together with its progress, so an upgrade that is killed goes on where it stopped. After that, and at
every later start, a promoted model follows the base network.
"""

import logging
import time
from collections.abc import Callable
from contextlib import closing

from foundation.errors import InputError
from model.scorer import Scorer
from triage.config import Config, optional_path
from triage.engine.site import Site
from triage.learning.registry import base_has_changed, bundle_at
from triage.store import Store
from triage.store.marks import LAST_SEQ
from triage.store.rule_history import RuleHistory
from triage.store.state import exclusive, has_state, is_running, service_store
from triage.store.upgrade import RELEARNT_SEQ, STAGE, FirstRelease, Stage
from triage.upgrade.held_alerts import HeldAlerts
from triage.upgrade.narrowed_rules import list_narrowed_rules
from triage.upgrade.older_routine import learn_older_routine
from triage.upgrade.relearning import Relearning
from triage.upgrade.second_release import convert_history
from triage.upgrade.verdicts import convert_verdicts

log = logging.getLogger(__name__)
WHO = "wazuh-triage"
_BEFORE_THE_MODEL = 0.9


def upgrade(config: Config, store: Store, progress: Callable[[float], None] = lambda share: None) -> None:
    """The caller holds the state's lock, or has a private copy. `progress` hears the share that is done, from 0 to 1,
    every few seconds for as long as there is work."""
    if STAGE.read(store) != Stage.DONE:
        _convert(config, store, progress)
    if base_has_changed(config, store):
        # Imported here, since scikit-learn is slow to load and is otherwise not needed by the service.
        from triage.learning.retraining import follow_base_model

        progress(_BEFORE_THE_MODEL)
        log.info("%s", follow_base_model(config, store, WHO, time.time()).why)


def _convert(config: Config, store: Store, progress: Callable[[float], None]) -> None:
    progress(0)
    # Doing this twice changes nothing, and a conversion that 0.2.0 began needs it too.
    with store.transaction():
        convert_history(store, time.time(), lambda: progress(0))
    if STAGE.read(store) != Stage.HISTORY:
        _convert_first_release(config, store, progress)
    with store.transaction():
        narrowed = list_narrowed_rules(store, Site(config), time.time(), lambda: progress(_BEFORE_THE_MODEL))
        STAGE.write(store, Stage.DONE.value)
        store.audit.record(WHO, "state upgraded", time.time(), **({"rules": narrowed} if narrowed else {}))


def _convert_first_release(config: Config, store: Store, progress: Callable[[float], None]) -> None:
    # A site of its own, because a site remembers the verdicts that it has read, and these are about to change.
    site = Site(config)
    held = HeldAlerts(store, site.parser)
    scorer = Scorer(bundle_at(optional_path(config.model), config), config.device)
    if STAGE.read(store) == Stage.VERDICTS:
        with store.transaction():
            FirstRelease(store).forget_history()
            convert_verdicts(store, held, lambda: progress(0))
            STAGE.write(store, Stage.OLDER_ROUTINE.value)
    if STAGE.read(store) == Stage.OLDER_ROUTINE:
        with store.transaction():
            learn_older_routine(store, held, lambda: progress(0))
            STAGE.write(store, Stage.RAW_ALERTS.value)
    relearning = Relearning(config, store, site, scorer)
    first, last = RuleHistory(store).first_raw_seq() or 0, LAST_SEQ.read(store)
    while relearning.learn_next_batch():
        progress(_BEFORE_THE_MODEL * (RELEARNT_SEQ.read(store) - first) / max(last - first, 1))


def upgrade_stopped(config: Config) -> None:
    """For commands that need a current state, and may come before the service's first start."""
    if not has_state(config):
        return
    with closing(service_store(config)) as store:
        if STAGE.read(store) == Stage.DONE:
            return
        if is_running(config.state):
            raise InputError(f"{config.state}: is being upgraded. Try again when the service has logged `Ready`.")
        log.warning("The state is being upgraded for this command. An older release can then no longer open it.")
        with exclusive(config.state):
            upgrade(config, store)
