"""Has rule files compiled by a separate process, unless a cache holds them already."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from rules.sigma.compiled import FORMAT, CompiledFile, RuleFile, Skipped

# It must import the very code that runs here, and nothing from the current folder.
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from rules.sigma.compiler import main; main()"
_MOST_CRASHES = 2
# Compiled files, by the digest of what they were compiled from.
Cache = dict[str, CompiledFile]


def digest_of(file: RuleFile) -> str:
    return sha256(b"%d %d " % (FORMAT, len(file.content)) + file.content + file.placeholders).hexdigest()


def compile_files(files: Sequence[RuleFile]) -> list[CompiledFile]:
    """One result for each file, whatever becomes of the compiler's process."""
    results: list[CompiledFile] = []
    cause = ""
    for _ in range(_MOST_CRASHES):
        if len(results) == len(files):
            break
        question = msgspec.msgpack.encode(files[len(results) :])
        try:
            ended = subprocess.run([sys.executable, "-c", _PROGRAM, *sys.path], input=question, capture_output=True)
        except OSError as error:
            cause = str(error.strerror)
            break
        results += [msgspec.json.decode(line, type=CompiledFile) for line in ended.stdout.split(b"\n")[:-1]]
        cause = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200] or f"status {ended.returncode}"
        if len(results) < len(files):
            results.append(_unread(f"the compiler stopped while it read this file ({cause})"))
    return results + [_unread(f"the compiler stopped before it read this file ({cause})")] * (len(files) - len(results))


def _unread(reason: str) -> CompiledFile:
    return CompiledFile(skipped=(Skipped("", reason),), interrupted=True)


def compiled(files: Sequence[RuleFile], cache: Cache) -> list[tuple[str, CompiledFile]]:
    """The digest and the compiled form of each file. Only those that the cache lacks are compiled."""
    digests = [digest_of(file) for file in files]
    missing = {digest: file for digest, file in zip(digests, files, strict=True) if digest not in cache}
    known = cache | dict(zip(missing, compile_files(list(missing.values())), strict=True))
    return [(digest, known[digest]) for digest in digests]


def read_cache(path: Path) -> Cache:
    """A cache is JSON, so reading it runs no code. One that is missing or damaged counts as empty."""
    try:
        checksum, _, content = path.read_bytes().partition(b"\n")
        return msgspec.json.decode(content, type=Cache) if checksum == _checksum(content) else {}
    except (OSError, msgspec.DecodeError):
        return {}


def write_cache(path: Path, cache: Cache) -> None:
    # With a line for each rule, a change to the shipped cache can be reviewed and merged.
    content = msgspec.json.encode(cache).replace(b'{"match":', b'\n{"match":') + b"\n"
    replace_file(path, _checksum(content) + b"\n" + content)


def _checksum(content: bytes) -> bytes:
    return sha256(content).hexdigest().encode()


def replace_file(path: Path, content: bytes) -> None:
    """A reader finds the old content or the new, never a part. The service can read it even if root wrote it."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "wb") as file:
            os.fchmod(descriptor, 0o644)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        with suppress(FileNotFoundError):
            Path(name).unlink()
