"""Checks permissions, free space and the clock."""

import pwd
import shutil
import time
from pathlib import Path

from triage.config import Config
from triage.phrases import duration
from triage.service.doctor.findings import Findings, failed, faults_or_ok, ok, warning
from triage.service.upkeep import clock_doubt
from triage.store import FILE, Store
from triage.store.marks import LAST_SEQ
from wazuh_integration.installer.access import may
from wazuh_integration.parser import MAX_ALERT_BYTES, NotAnAlert, parse
from wazuh_integration.sources.follower import end_of

_LEAST_FREE_GB = 1
_CLOCK_SLACK_S = 300


def check_permissions(config: Config) -> Findings:
    if not config.state.exists():
        yield warning("permissions", f"{config.state} does not exist yet. The service makes it at its first start.")
        return
    user, faults = pwd.getpwuid(config.state.stat().st_uid).pw_name, []
    for path in filter(Path.exists, (config.state, config.state / FILE)):
        if path.stat().st_mode & 0o066:
            faults.append(f"Other users can read {path}. Run: chmod go-rw {path}")
        if not may(user, "-w", path):
            faults.append(f"The service's user cannot write {path}. Run: chown {user} {path}")
    named = config.alerts_log, config.assets, config.rules, config.attack_kinds, config.field_roles, config.secrets_file
    for name in filter(None, (*named, *config.indicators)):
        if not may(user, "-r", Path(name)):
            faults.append(f"User {user} cannot read {name}. Check the path, and run install.sh again to grant access.")
    yield from faults_or_ok("permissions", faults, f"the state belongs to {user}")


def check_disk(config: Config) -> Findings:
    free = shutil.disk_usage(next(path for path in (config.state, *config.state.parents) if path.exists())).free / 1e9
    if free >= max(config.retention.max_gb, _LEAST_FREE_GB):
        yield ok("disk", f"{free:.1f} GB free")
    else:
        grade = failed if free < _LEAST_FREE_GB else warning
        yield grade("disk", f"{free:.1f} GB free. Free some space, or lower `retention.max_gb`.")


def check_clock(config: Config, store: Store | None) -> Findings:
    latest = None
    if store and (doubt := clock_doubt(store)):
        yield warning("clock", doubt)
    if config.alerts_log and (line := _last_line(Path(config.alerts_log))):
        try:
            latest = parse(line).time
        except NotAnAlert as cause:
            yield warning("clock", f"The last line of {config.alerts_log} is no alert: {cause}.")
    elif store and (decision := store.alerts.get(LAST_SEQ.read(store))):
        latest = decision.alert.time
    if latest is None:
        yield ok("clock", "no alert to compare with yet")
    elif (age := time.time() - latest) < -_CLOCK_SLACK_S:
        yield failed(
            "clock", f"The latest alert is dated {duration(-age)} ahead of this clock. Turn on time synchronisation."
        )
    else:
        yield ok("clock", f"the latest alert is {duration(max(age, 0))} old")


def _last_line(log: Path) -> bytes:
    if not (end := end_of(log).offset):
        return b""
    with log.open("rb") as file:
        start = file.seek(max(end - MAX_ALERT_BYTES, 0))
        return file.read(end - start).splitlines()[-1]
