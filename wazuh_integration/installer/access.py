"""Read access to Wazuh's alerts, by access control lists. Group wazuh would also grant its config and rules."""

import errno
import grp
import os
import pwd
import stat
import struct
import subprocess
from pathlib import Path
from typing import Any

READ, ENTER = 4, 1
_OWNER, _USER, _GROUP, _MASK, _OTHER = 0x01, 0x02, 0x04, 0x10, 0x20
_NOBODY = 0xFFFFFFFF
_VERSION, _ENTRY = struct.pack("<I", 2), struct.Struct("<HHI")
ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"


def as_user(name: str) -> dict[str, Any]:
    """Arguments for `subprocess.run`. Like Wazuh's integrator, the process has no supplementary groups."""
    user = pwd.getpwnam(name)
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}


def may(name: str, test: str, path: Path) -> bool:
    """Asks the kernel, as that user if we are root."""
    return subprocess.run(["test", test, str(path)], cwd="/", check=False, **as_user(name)).returncode == 0


def exists(name: str, group: bool = False) -> bool:
    try:
        (grp.getgrnam if group else pwd.getpwnam)(name)
    except KeyError:
        return False
    return True


def _entries(path: Path, kind: str) -> dict[tuple[int, int], int]:
    try:
        return {(tag, who): rights for tag, rights, who in _ENTRY.iter_unpack(os.getxattr(path, kind)[len(_VERSION) :])}
    except OSError as error:
        if error.errno != errno.ENODATA:
            raise
    mode = stat.S_IMODE(path.stat().st_mode)
    # New files in a folder get no more than Wazuh's umask would have left them.
    mode &= 0o750 if kind == DEFAULT else 0o777
    return {(_OWNER, _NOBODY): mode >> 6 & 7, (_GROUP, _NOBODY): mode >> 3 & 7, (_OTHER, _NOBODY): mode & 7}


def _store(path: Path, kind: str, entries: dict[tuple[int, int], int]) -> None:
    os.setxattr(
        path, kind, _VERSION + b"".join(_ENTRY.pack(tag, rights, who) for (tag, who), rights in sorted(entries.items()))
    )


def _grant(path: Path, kind: str, uid: int, rights: int) -> None:
    entries = _entries(path, kind)
    mask = entries.get((_MASK, _NOBODY), entries[_GROUP, _NOBODY]) | rights
    _store(path, kind, entries | {(_USER, uid): rights, (_MASK, _NOBODY): mask})


def _revoke(path: Path, kind: str, uid: int) -> None:
    entries = _entries(path, kind)
    if entries.pop((_USER, uid), None) is None:
        return
    if len(entries) > 4:
        _store(path, kind, entries)
    elif kind == DEFAULT:
        os.removexattr(path, kind)
    else:
        # Files made meanwhile inherited the folder's group rights, which only the mask held back.
        entries[_GROUP, _NOBODY] &= entries.pop((_MASK, _NOBODY))
        _store(path, kind, entries)


def _grants(wazuh_dir: Path) -> list[tuple[Path, str, int]]:
    alerts = wazuh_dir / "logs/alerts"
    found = [(wazuh_dir, ACCESS, ENTER), (wazuh_dir / "logs", ACCESS, ENTER)]
    # User wazuh can write here, so a link could point anywhere.
    for path in (path for path in (alerts, *alerts.rglob("*")) if path == alerts or not path.is_symlink()):
        if path.is_dir():
            found += [(path, ACCESS, READ | ENTER), (path, DEFAULT, READ | ENTER)]
        elif path.is_file():
            found.append((path, ACCESS, READ))
    return found


def grant_alerts(wazuh_dir: Path, uid: int) -> None:
    """Also to the files that Wazuh makes later."""
    for path, kind, rights in _grants(wazuh_dir):
        _grant(path, kind, uid, rights)


def revoke_alerts(wazuh_dir: Path, uid: int) -> None:
    for path, kind, _ in _grants(wazuh_dir):
        _revoke(path, kind, uid)
