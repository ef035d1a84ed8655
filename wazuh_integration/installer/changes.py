"""Makes changes to the machine, says them, and can take them back."""

import os
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any


class InstallError(Exception):
    """The message says the fix."""


class Changes:
    def __init__(self, dry_run: bool) -> None:
        self.dry_run = dry_run
        self._undo: list[Callable[[], object]] = []

    def make(self, what: str, do: Callable[[], object], undo: Callable[[], object] | None = None) -> None:
        print(f"{'would ' * self.dry_run}{what}", flush=True)
        if not self.dry_run:
            if undo:
                self._undo.append(undo)
            do()

    def roll_back(self) -> None:
        for undo in reversed(self._undo):
            try:
                undo()
            except (OSError, InstallError) as error:
                print(f"could not undo a step: {error}")

    def folder(self, path: Path, owner: str = "root", group: str = "root", mode: int = 0o755) -> None:
        for parent in reversed(path.parents):
            if not parent.exists() and not self.dry_run:
                parent.mkdir(0o755)
                self._undo.append(parent.rmdir)
        if path.is_symlink() and owner != "root":
            raise InstallError(f"{path}: is a link. Replace it with a folder or a bind mount.")

        def do() -> None:
            path.mkdir(mode, exist_ok=True)
            shutil.chown(path, owner, group)
            path.chmod(mode)

        self.make(
            f"keep {path} as {owner}:{group} {mode:o}", do, None if path.exists() else partial(shutil.rmtree, path)
        )

    def file(
        self, path: Path, content: bytes, owner: str | int = "root", group: str | int = "root", mode: int = 0o644
    ) -> None:
        undo = self._restorer(path)
        self.make(f"write {path}", partial(_replace, path, content, owner, group, mode), undo)

    def edit(self, path: Path, content: bytes) -> None:
        """In place: a container's ossec.conf may be a mount, and it keeps its owner, mode and labels."""
        self.make(f"edit {path}", partial(_overwrite, path, content), partial(_overwrite, path, path.read_bytes()))

    def remove(self, path: Path) -> None:
        if path.is_dir() and not path.is_symlink():
            self.make(f"remove {path}", partial(shutil.rmtree, path))
        elif os.path.lexists(path):
            self.make(f"remove {path}", path.unlink, self._restorer(path))

    def link(self, path: Path, target: Path) -> None:
        self.make(f"link {path} to {target}", partial(_link, path, target), self._restorer(path))

    def _restorer(self, path: Path) -> Callable[[], object]:
        if path.is_symlink():
            return partial(_link, path, path.readlink())
        if not path.exists():
            return partial(path.unlink, missing_ok=True)
        status = path.stat()
        return partial(_replace, path, path.read_bytes(), status.st_uid, status.st_gid, status.st_mode & 0o7777)


def run(*command: str | Path, **options: Any) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
            **options,
        )
    except OSError as error:
        raise InstallError(f"{command[0]}: {error.strerror}.") from None
    if done.returncode:
        raise InstallError(f"`{' '.join(map(str, command))}` failed:\n{done.stdout[-2000:].strip()}")
    return str(done.stdout)


def _replace(path: Path, content: bytes, owner: str | int, group: str | int, mode: int) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
    shutil.chown(draft, owner, group)
    draft.chmod(mode)
    draft.replace(path)


def _overwrite(path: Path, content: bytes) -> None:
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


def _link(path: Path, target: Path) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.symlink_to(target)
    draft.replace(path)
