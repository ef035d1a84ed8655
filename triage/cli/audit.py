"""Commands that export and verify the audit log."""

import time
from pathlib import Path

import click

from triage.audit.export import export_audit, verify_audit
from triage.audit.hidden_alerts import Selection, export_hidden, is_hidden_export, verify_hidden
from triage.audit.signing import Signer, as_pem, describe, read_certificate
from triage.cli.options import PATH, config_option, progress, refuse_to_overwrite, say, site_files
from triage.cli.reports import period_options
from triage.config import load_config
from triage.phrases import counted
from triage.reports.periods import choose_period
from triage.store import FILE
from triage.store.state import existing_store, operator, write_private


@click.group()
def audit() -> None:
    """Export and verify the audit log, and the list of hidden alerts."""


@audit.command()
@config_option
@click.option("--out", type=PATH, required=True)
def export(config_file: Path, out: Path) -> None:
    """Write the whole log, signed with the site's key."""
    config = load_config(config_file)
    refuse_to_overwrite([out], [config_file, config.state / FILE])
    # The log can often still be saved from a damaged database, and its chain shows whether it is whole.
    store, signer = existing_store(config, checked=False), Signer(config)
    if not store.is_older:
        store.audit.record(operator(), "audit exported", time.time())
    write_private(out, [export_audit(store, signer, time.time())])
    say(f"Wrote {out}, signed by {describe(signer.certificate)}.")


@audit.command()
@config_option
@click.option("--out", type=PATH, required=True)
@period_options
@click.option("--host", default="", help="Only hosts with this in their name.")
@click.option("--rule", default="", help="Only alerts of this Wazuh rule.")
@click.option("--reason", default="", help="Only those hidden for this reason, such as routine or suppress_rule:ID.")
def hidden(
    config_file: Path, out: Path, first: str | None, last: str | None, days: float, host: str, rule: str, reason: str
) -> None:
    """Write a line for each hidden alert, signed with the site's key. It holds no text of the alerts."""
    config, now = load_config(config_file), time.time()
    refuse_to_overwrite([out], site_files(config_file, config))
    selection = Selection.of(choose_period(first, last, days, config.zone, now), host, rule, reason)
    store, signer = existing_store(config), Signer(config)
    write_private(out, progress(export_hidden(store, signer, selection, operator(), now)))
    say(f"Wrote {out}, signed by {describe(signer.certificate)}.")


@audit.command()
@click.argument("file", type=PATH)
@click.option("--cert", type=PATH, help="Accept only the signer with this PEM certificate.")
def verify(file: Path, cert: Path | None) -> None:
    """Check an export's chain and signature, and name the signer."""
    of_alerts = is_hidden_export(file)
    verified = (verify_hidden if of_alerts else verify_audit)(file, read_certificate(cert) if cert else None)
    entries = counted(verified.entries, *(["hidden alert"] if of_alerts else ["entry", "entries"]))
    say(f"Intact: {entries}, exported {verified.exported}, signed by {describe(verified.signer)}.")
    if not cert:
        say("Anyone can make a certificate with that name. Compare the fingerprint with the site's, or give --cert.")


@audit.command()
@config_option
def certificate(config_file: Path) -> None:
    """Print the site's certificate, for an auditor's --cert."""
    click.echo(as_pem(Signer(load_config(config_file)).certificate), nl=False)


COMMANDS: list[click.Command] = [audit]
