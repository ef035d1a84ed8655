"""Checks the database, the site's files, the model, the webhooks and the running service."""

from contextlib import closing
from pathlib import Path

from model.scorer import Scorer
from triage.config import Config, Secrets, optional_path
from triage.engine.site import Site
from triage.learning.registry import bundle_at, bundle_in_force
from triage.phrases import counted
from triage.service.doctor.findings import Finding, Findings, Grade, failed, faults_or_ok, ok, warning
from triage.store import Store
from triage.store.health import stored_problems
from triage.store.state import has_state, is_running, stored_as_it_is
from triage.webhooks.receivers import receivers

# Reading every page takes about ten seconds for each gigabyte.
_MOST_BYTES_CHECKED = 256e6


def check_database(config: Config) -> Findings:
    if not has_state(config):
        return
    with closing(stored_as_it_is(config)) as store:
        size = store.retention.used_bytes()
        if size <= _MOST_BYTES_CHECKED:
            store.check()
            yield ok("database", f"{size / 1e6:,.1f} MB, and every page is sound")
        else:
            yield ok("database", f"{size / 1e6:,.1f} MB. The service checks its pages daily, and `backup` does too.")
        if store.is_older:
            yield Finding(Grade.NOTE, "database", "It is from an older release. Restart the service to upgrade it.")


def check_files(config: Config, config_file: Path, store: Store | None) -> Findings:
    site = Site(config)
    rules = len(site.all_rules(store))
    approved = rules - len(site.file_rules)
    text = f"{config_file}, with {counted(len(site.knowledge.inventory.assets), 'asset')} and {counted(rules, 'rule')}"
    yield ok("config", f"{text} ({approved:,} approved in Slack)" if approved else text)


def check_model(config: Config, store: Store | None) -> Findings:
    bundle = bundle_in_force(config, store) if store else bundle_at(optional_path(config.model), config)
    yield ok("model", f"{bundle.name}, threshold {config.threshold or bundle.manifest.threshold}")
    yield ok("provider", Scorer(bundle, config.device).provider)


def check_webhooks(config: Config, secrets: Secrets) -> Findings:
    """None is called, since that could page somebody."""
    for receiver in receivers(config, secrets):
        if receiver.missing:
            names = " and ".join(receiver.missing)
            yield failed("webhook", f"{receiver.label} needs {names} in the environment or in `secrets_file`.")
        else:
            yield ok("webhook", f"{receiver.label} has its secrets")


def check_service(config: Config) -> Findings:
    if is_running(config.state):
        yield from faults_or_ok("service", stored_problems(stored_as_it_is(config)), "running")
    else:
        yield warning("service", "It is not running. Run: systemctl start wazuh-triage")
