"""Checks whether analysts can reach the console, and sign in to it."""

from pathlib import Path

from triage.audit.signing import describe, read_certificate
from triage.config import Config
from triage.console.certificates import OWN_FILE, certificate_files, ends_soon, names
from triage.console.service import console_url
from triage.service.doctor.findings import Finding, Findings, Grade, failed, ok, warning
from triage.store.sign_ins import CONSOLE_URL
from triage.store.state import is_running, optional_store


def _note(text: str) -> Finding:
    return Finding(Grade.NOTE, "console", text)


def check_console(config: Config) -> Findings:
    settings = config.console
    if not settings.enabled:
        yield _note("It is switched off, so Evidence on a card leads nowhere. Remove `console.enabled` to have it.")
        return
    store = optional_store(config, checked=False) if is_running(config.state) else None
    if store and CONSOLE_URL.read(store) != console_url(settings):
        yield (failed if settings.address else warning)(
            "console",
            f"The service does not serve it at {console_url(settings)}. Restart the service if you have changed the "
            f"config. Otherwise its log says why; another program may be using port {settings.port}.",
        )
    elif settings.address:
        yield ok("console", f"Analysts reach it at {console_url(settings)}, if the firewall lets them use that port.")
    else:
        yield _note(
            "It listens on loopback only. To open it to analysts over TLS, add `console: {address: NAME}` with the "
            "name by which they reach this machine, and restart the service."
        )
    if settings.address:
        yield from _check_certificate(config)
    if config.slack.channel and not (config.slack.analysts or config.slack.leads):
        yield _note("Nobody can sign in from Slack until `slack.analysts` or `slack.leads` names them.")


def _check_certificate(config: Config) -> Findings:
    settings, own = config.console, config.state / OWN_FILE
    if not settings.certificate:
        made = f"is {describe(read_certificate(own))}" if own.exists() else "is made when the service starts"
        yield _note(
            f"Its certificate is self-signed, so browsers ask once. It {made}. "
            "To use the site's own, set `console.certificate` and `console.key`."
        )
        return
    certificate_files(config)
    certificate = read_certificate(Path(settings.certificate))
    if not names(certificate, settings.address):
        yield failed("console", f"{settings.certificate} is not for {settings.address}. Browsers will refuse it.")
    if ends_soon(certificate):
        ends = f"{certificate.not_valid_after_utc:%Y-%m-%d}"
        yield warning("console", f"{settings.certificate} is valid only until {ends}. Replace it, and restart.")
