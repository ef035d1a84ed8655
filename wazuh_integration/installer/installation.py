"""Installing, upgrading and removing, step by step."""

import errno
import os
import pwd
import re
import shutil
import time
from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path
from string import Template

from wazuh_integration.installer import access, environment, ossec_conf
from wazuh_integration.installer.changes import Changes, InstallError, run
from wazuh_integration.installer.environment import SOURCE

NAME = "wazuh-triage"
_EVENTS = "wazuh-triage-events.json"
_OWN_RULES = {"wazuh-triage-rules.xml": "rules"}
_DICOM = {"wazuh-triage-dicom-rules.xml": "rules", "wazuh-triage-dicom-decoders.xml": "decoders"}
_SECRETS = b"""# Only root and the service can read this file.
SLACK_BOT_TOKEN=
SLACK_APP_TOKEN=
INDEXER_PASSWORD=
WAZUH_API_PASSWORD=
"""


def _rule_ids(xml: bytes) -> set[bytes]:
    return set(re.findall(rb"""<rule\s[^>]*?\bid\s*=\s*["'](\d+)""", ossec_conf.without_comments(xml)))


class Installation:
    def __init__(self, options: Namespace, changes: Changes) -> None:
        self._options, self._changes = options, changes
        root, self._wazuh = options.prefix, options.wazuh_dir
        self._home, self._etc, self._state = (root / folder / NAME for folder in ("opt", "etc", "var/lib"))
        self._venv, self._config = self._home / "venv", self._etc / "config.yaml"
        self._command, self._unit = root / "usr/local/bin" / NAME, root / "etc/systemd/system" / f"{NAME}.service"
        # On Red Hat and Amazon Linux, sudo's path lacks /usr/local/bin.
        self._link = root / "usr/bin" / NAME
        self._conf, self._hook = self._wazuh / "etc/ossec.conf", self._wazuh / "integrations/custom-triage"
        self._alerts = self._wazuh / "logs/alerts/alerts.json"
        self._first = not (self._state / "triage.db").exists()
        self._block_seconds = None if options.timed_block is None else options.timed_block * 60
        # An upgrade keeps the way in which it was installed.
        self._hooked = not options.follower_only and (options.hook or self._hook.exists() or not self._venv.exists())
        self._gpu = bool(options.gpu or (environment.has_gpu_runtime(self._venv) and not options.cpu))

    def install(self) -> None:
        options, hooked = self._options, self._hooked
        self._check_beforehand(hooked)
        self._account()
        self._environment()
        self._own_files(hooked)
        if options.console_address:
            self._add_key("console", f'{{address: "{options.console_address}"}}')
        if self._alerts.parent.is_dir():
            self._changes.make(
                f"let {NAME} read {self._alerts.parent}", self._grant, self._revoke if self._first else None
            )
        if hooked:
            self._wazuh_files()
        elif self._conf.exists() and ossec_conf.without_block(self._conf.read_bytes()) != self._conf.read_bytes():
            print("The hook of an earlier install stays. To remove it, uninstall first.")
        if not options.no_service:
            self._changes.make("check that the service's account can run it", self._check_account)

    def finish(self) -> None:
        """What follows is not rolled back: the installation stands even if one of these fails."""
        options, changes = self._options, self._changes
        if options.sigma:
            changes.make("fetch SigmaHQ's rules", self._fetch_sigma)
        if self._first and not options.no_warm_up and self._alerts.exists():
            changes.make("learn what is routine from Wazuh's archives", self._warm_up)
        if not options.no_service:
            changes.make(f"start {NAME}.service", self._start)
        for old in self._home.glob("venv-*"):
            if old != self._venv.resolve() or changes.dry_run:
                changes.remove(old)
        self._restart_wazuh(self._hooked)
        if options.timed_block:
            print(self._filled("responses.txt").decode())
        if self._first:
            self._offer_more()
        print(f"Next: put the Slack tokens in {self._etc / 'secrets.env'} and the channel in {self._config},")
        print(f"then run: systemctl restart {NAME} && {self._command} doctor --test-card")

    def _offer_more(self) -> None:
        options = self._options
        offers = {
            "--sigma adds SigmaHQ's detection rules, which it fetches from GitHub": options.sigma,
            "--console-address NAME opens the web console to analysts, over TLS on port 9465": options.console_address,
            "--timed-block 60 lets analysts block an address for an hour": options.timed_block or not self._hooked,
        }
        if left := [f"  {offer}" for offer, taken in offers.items() if not taken]:
            print("You can run install.sh again for more:", *left, sep="\n")

    def uninstall(self) -> None:
        changes, purge = self._changes, self._options.purge
        hooked = self._hook.exists()
        if self._conf.exists():
            self._edit_conf(ossec_conf.without_block(self._conf.read_bytes()))
        if self._unit.exists() and not self._options.no_service and Path("/run/systemd/system").exists():
            changes.make(f"stop {NAME}.service", partial(run, "systemctl", "disable", "--now", NAME))
        for name, folder in (_OWN_RULES | _DICOM).items():
            changes.remove(self._wazuh / "etc" / folder / name)
        if access.exists(NAME) and self._alerts.parent.is_dir():
            changes.make(f"take back access to {self._alerts.parent}", self._revoke)
        for path in (self._hook, self._unit, self._link, self._command, self._home, *[self._etc, self._state] * purge):
            changes.remove(path)
        # Under a prefix, another installation may share the account.
        if purge and access.exists(NAME) and self._options.prefix == Path("/"):
            changes.make(f"remove the account {NAME}", partial(run, "userdel", NAME))
        self._restart_wazuh(hooked)
        if not purge:
            print(f"Kept {self._etc} and {self._state}. --purge removes them.")

    def _check_beforehand(self, hooked: bool) -> None:
        if self._options.wheels:
            environment.own_wheel(self._options.wheels)
        if not self._options.no_service and not self._changes.dry_run and not Path("/run/systemd/system").exists():
            raise InstallError(
                "systemd is not running here. Add --no-service, and start `wazuh-triage serve` yourself."
            )
        if not hooked:
            if self._options.dicom or self._options.timed_block is not None:
                option = "--dicom" if self._options.dicom else "--timed-block"
                raise InstallError(
                    f"{option} changes Wazuh's files, so it needs the hook. Use --hook in place of --follower-only."
                )
            return
        if not self._conf.exists():
            raise InstallError(
                f"{self._conf}: not found. Give --wazuh-dir, "
                "or --follower-only to read Wazuh 5 or a cluster from the indexer."
            )
        if not access.exists("wazuh") or not access.exists("wazuh", group=True):
            raise InstallError("There is no user and group wazuh. Run this on the Wazuh manager.")
        ossec_conf.with_block(self._conf.read_bytes(), self._state / _EVENTS)
        ours = set().union(*(_rule_ids((SOURCE / "rules/wazuh" / name).read_bytes()) for name in self._rule_files()))
        for file in (*self._wazuh.glob("etc/rules/**/*.xml"), *self._wazuh.glob("ruleset/rules/*.xml")):
            if file.name not in _OWN_RULES | _DICOM and (taken := ours & _rule_ids(file.read_bytes())):
                raise InstallError(
                    f"{file}: uses the rule id {min(taken).decode()}, which we need. Give that rule another id."
                )

    def _rule_files(self) -> dict[str, str]:
        wanted = self._options.dicom or any(
            (self._wazuh / "etc" / folder / name).exists() for name, folder in _DICOM.items()
        )
        return _OWN_RULES | (_DICOM if wanted else {})

    def _account(self) -> None:
        if not access.exists(NAME):
            group = ["--gid", NAME] if access.exists(NAME, group=True) else ["--user-group"]
            shell = shutil.which("nologin") or "/bin/false"
            add = partial(
                run,
                "useradd",
                "--system",
                *group,
                "--no-create-home",
                "--home-dir",
                "/nonexistent",
                "--shell",
                shell,
                NAME,
            )
            self._changes.make(f"add the account {NAME}", add, partial(run, "userdel", NAME))

    def _environment(self) -> None:
        """A new one beside the old, which keeps running until the link is switched."""
        options, fresh = self._options, self._home / f"venv-{time.time_ns()}"
        gpu = environment.gpu_runtime() if self._gpu else ""
        self._changes.folder(self._home)
        build = partial(environment.build, fresh, gpu, options.wheels)
        self._changes.make(
            f"install into {fresh}, with onnxruntime{'-gpu' * self._gpu}", build, partial(shutil.rmtree, fresh, True)
        )
        self._changes.link(self._venv, Path(fresh.name))

    def _filled(self, template: str) -> bytes:
        follows = "" if self._alerts.parent.is_dir() else "# "
        values = {
            "state": self._state,
            "config": self._config,
            "venv": self._venv,
            "alerts": self._alerts,
            "follows": follows,
            "gpu_only": "" if self._gpu else "# ",
            "etc": self._etc,
            "wazuh": self._wazuh,
            "seconds": self._block_seconds,
        }
        return Template(Path(__file__).with_name(template).read_text()).substitute(values).encode()

    def _own_files(self, hooked: bool) -> None:
        changes = self._changes
        changes.folder(self._etc, "root", NAME, 0o2750)
        changes.folder(self._etc / "sigma", "root", NAME, 0o2750)
        for path, content in ((self._config, self._filled("config.yaml")), (self._etc / "secrets.env", _SECRETS)):
            if not path.exists():
                changes.file(path, content, "root", NAME, 0o640)
        # User wazuh may pass through the state to its spool. What it writes there gets the service's group.
        changes.folder(self._state, NAME, "wazuh" if access.exists("wazuh", group=True) else NAME, 0o710)
        changes.folder(self._state / "spool", "wazuh" if hooked or self._hook.exists() else NAME, NAME, 0o2770)
        if not (self._state / _EVENTS).exists():
            changes.file(self._state / _EVENTS, b"", NAME, NAME, 0o600)
        for folder in (self._command.parent, self._link.parent, self._unit.parent):
            if not folder.exists():
                changes.folder(folder)
        exports = f"export WAZUH_TRIAGE_CONFIG={self._config} WAZUH_TRIAGE_WAZUH_DIR={self._wazuh}"
        changes.file(self._command, f'#!/bin/sh\n{exports}\nexec {self._venv}/bin/{NAME} "$@"\n'.encode(), mode=0o755)
        if not self._is_read_only(self._link.parent):
            changes.link(self._link, self._command)
        changes.file(self._unit, self._filled(f"{NAME}.service"))

    def _add_key(self, key: str, value: str) -> None:
        config = self._config.read_bytes() if self._config.exists() else b""
        line = f"{key}: {value}"
        if not re.search(rb"(?mi)^%s\s*:" % key.encode(), config):
            self._changes.file(self._config, config.rstrip(b"\n") + f"\n\n{line}\n".encode(), "root", NAME, 0o640)
        elif line.encode() not in config.splitlines():
            print(f"{self._config} already has the key `{key}`, and is left as it is. Compare it with: {line}")

    @staticmethod
    def _is_read_only(folder: Path) -> bool:
        """As /usr is on image-based systems, where only /usr/local can be written."""
        return folder.exists() and bool(os.statvfs(folder).f_flag & os.ST_RDONLY)

    def _grant(self) -> None:
        try:
            access.grant_alerts(self._wazuh, pwd.getpwnam(NAME).pw_uid)
        except OSError as error:
            if error.errno != errno.EOPNOTSUPP:
                raise
            raise InstallError(
                f"{self._alerts.parent}: its file system has no access control lists. Mount it with `acl`."
            ) from None

    def _revoke(self) -> None:
        with suppress(OSError):
            access.revoke_alerts(self._wazuh, pwd.getpwnam(NAME).pw_uid)

    def _wazuh_files(self) -> None:
        changes = self._changes
        script = (SOURCE / "wazuh_integration/custom-triage").read_bytes().replace(b"\r\n", b"\n")
        changes.file(
            self._hook,
            script.replace(b":-/var/lib/wazuh-triage/spool}", b":-%s/spool}" % bytes(self._state)),
            "root",
            "wazuh",
            0o750,
        )
        for name, folder in self._rule_files().items():
            if not (self._wazuh / "etc" / folder).exists():
                changes.folder(self._wazuh / "etc" / folder, "root", "wazuh", 0o770)
            changes.file(
                self._wazuh / "etc" / folder / name,
                (SOURCE / "rules/wazuh" / name).read_bytes(),
                "root",
                "wazuh",
                0o660,
            )
        self._edit_conf(ossec_conf.with_block(self._conf.read_bytes(), self._state / _EVENTS, self._block_seconds))
        for daemon in ("integratord", "analysisd", "logcollector"):
            if (program := self._wazuh / "bin" / f"wazuh-{daemon}").exists():
                changes.make(f"check with {program.name} -t", partial(run, program, "-t"))
            else:
                print(f"{program} is missing, so that check is skipped")

    def _edit_conf(self, content: bytes) -> None:
        if content != (before := self._conf.read_bytes()):
            status = self._conf.stat()
            copy = self._conf.with_name(f"ossec.conf.{NAME}-{time.strftime('%Y%m%d-%H%M%S')}.bak")
            if not copy.exists():
                self._changes.file(copy, before, status.st_uid, status.st_gid, status.st_mode & 0o777)
            self._changes.edit(self._conf, content)

    def _check_account(self) -> None:
        if not access.may(NAME, "-x", self._venv / "bin/python"):
            python = (self._venv / "bin/python").resolve()
            raise InstallError(
                f"The account {NAME} cannot run {python} from {self._venv}. "
                "Set PYTHON to a system-wide one, and check --prefix."
            )

    def _fetch_sigma(self) -> None:
        try:
            print(environment.run_installed(self._command, "sigma", "update").partition("\nTo use them")[0].strip())
        except InstallError as error:
            print(f"SigmaHQ's rules could not be fetched. Try `wazuh-triage sigma update` later. {error}")
        else:
            self._add_key("sigma", "[sigma]")

    def _warm_up(self) -> None:
        # As root if need be: the store hands what it makes to the owner of the state.
        user = access.as_user(NAME) if access.may(NAME, "-x", self._venv / "bin/python") else {}
        try:
            print(environment.run_installed(self._command, "warm-up", **user).strip())
        except InstallError as error:
            print(f"The warm-up failed, so the first days will be noisier. {error}")

    def _start(self) -> None:
        run("systemctl", "daemon-reload")
        run("systemctl", "enable", self._unit)
        run("systemctl", "restart", NAME)

    def _restart_wazuh(self, changed: bool) -> None:
        # wazuh-control tests the config before it stops anything, which systemctl does not.
        control = self._wazuh / "bin/wazuh-control"
        if changed and self._options.restart_wazuh:
            self._changes.make("restart Wazuh", partial(run, control, "restart"))
        elif changed:
            print(f"Wazuh takes up the change at its next restart: {control} restart")
