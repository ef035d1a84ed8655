"""Checks the site's Sigma rules."""

from pathlib import Path

from rules.sigma.library import cache_folder_for, load
from triage.config import Config
from triage.service.doctor.findings import Finding, Findings, Grade, failed, ok

_MOST_LISTED = 10


def check_sigma(config: Config) -> Findings:
    library = load([Path(path) for path in config.sigma], cache_folder_for(config.state))
    for fault in library.faults[:_MOST_LISTED]:
        yield failed("sigma", fault)
    if len(library.faults) > _MOST_LISTED:
        yield failed("sigma", "There are more errors. To list them all, run: wazuh-triage sigma check")
    yield ok("sigma", library.summary)
    if not any(library.loaded.values()):
        yield Finding(Grade.NOTE, "sigma", "SigmaHQ's rules catch more attacks. Run: wazuh-triage sigma update")
