"""The options of install.sh."""

import os
import re
import signal
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from wazuh_integration.installer import environment
from wazuh_integration.installer.changes import Changes, InstallError
from wazuh_integration.installer.installation import Installation

_WEEK_MINUTES = 7 * 24 * 60


def _folder(text: str) -> Path:
    return Path(text).resolve()


def _options() -> Namespace:
    parser = ArgumentParser(
        "install.sh", description="Installs wazuh-triage. Run again, it upgrades and keeps config and state."
    )
    add = parser.add_argument
    add(
        "--wazuh-dir",
        type=_folder,
        default=Path("/var/ossec"),
        metavar="DIR",
        help="Wazuh's folder (default: /var/ossec)",
    )
    add("--prefix", type=_folder, default=Path("/"), metavar="DIR", help="put all our own files under DIR")
    add("--no-service", action="store_true", help="write the systemd unit, but do not enable or start it")
    add("--no-warm-up", action="store_true", help="do not learn from Wazuh's archives")
    add("--dry-run", action="store_true", help="say what would be done")
    add("--wheels", type=_folder, metavar="DIR", help="install offline, from this folder")
    add("--dicom", action="store_true", help="add decoders and rules for DICOM audit messages")
    add(
        "--timed-block",
        type=int,
        metavar="MINUTES",
        help="let analysts block an address on Linux and Windows for this long; 0 takes that away again",
    )
    add("--sigma", action="store_true", help="fetch SigmaHQ's detection rules")
    add("--console-address", metavar="NAME", help="open the web console to analysts, who reach this machine as NAME")
    add("--restart-wazuh", action="store_true", help="restart Wazuh, so that it takes up the change")
    runtime, source, task = (parser.add_mutually_exclusive_group().add_argument for _ in range(3))
    runtime("--gpu", action="store_true", help="use onnxruntime-gpu")
    runtime("--cpu", action="store_true", help="go back to onnxruntime")
    source("--follower-only", action="store_true", help="no hook, no edit of ossec.conf, no restart")
    source("--hook", action="store_true", help="add the hook to a follower-only installation")
    task("--build-wheels", type=_folder, metavar="DIR", help="only make the folder for --wheels")
    task("--uninstall", action="store_true", help="remove everything but config and state")
    add("--purge", action="store_true", help="uninstall, and remove config and state too")
    options = parser.parse_args()
    if not 0 <= (options.timed_block or 0) <= _WEEK_MINUTES:
        parser.error(f"--timed-block: give 0 to {_WEEK_MINUTES} minutes, which is a week")
    if not re.fullmatch(r"[A-Za-z0-9._-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*", options.console_address or ""):
        parser.error("--console-address: give only a name or an IP address, such as wazuh.example.org")
    for path in (options.prefix, options.wazuh_dir):
        # They are written into a shell script, a unit, XML and YAML.
        if not re.fullmatch(r"[\w./+-]+", str(path)):
            parser.error(f"{path}: use a path of letters, digits and . _ + - only")
    return options


def main() -> None:
    options = _options()
    changes = Changes(options.dry_run)
    os.umask(0o022)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if options.build_wheels:
            changes.make(
                f"build wheels in {options.build_wheels}",
                lambda: environment.build_wheels(options.build_wheels, options.gpu),
            )
            return
        if os.geteuid() != 0 and not options.dry_run:
            raise InstallError("Run this as root, or add --dry-run.")
        installation = Installation(options, changes)
        if options.uninstall or options.purge:
            installation.uninstall()
            return
        try:
            installation.install()
        except BaseException:
            changes.roll_back()
            print("Everything is as it was before.", file=sys.stderr)
            raise
        installation.finish()
    except ValueError as error:
        sys.exit(f"install.sh: {options.wazuh_dir / 'etc/ossec.conf'}: {error}.")
    except (InstallError, OSError) as error:
        sys.exit(f"install.sh: {error}")
    except KeyboardInterrupt:
        sys.exit("install.sh: interrupted")
