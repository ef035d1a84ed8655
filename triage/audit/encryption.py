"""How a backup is encrypted.

A backup is a ZIP file that holds two files in the age format (https://age-encryption.org/v1): a new key, under the
passphrase, and the archive, under that key. There are two because pyrage can stream only with a key, and a database
may be larger than memory. Format 1, which is still read, was a header and then one Fernet token a line.
"""

import base64
import hmac
import os
import zipfile
from pathlib import Path
from typing import IO

import pyrage
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from foundation.errors import InputError

_KEY, _ARCHIVE = "key.age", "backup.tar.gz.age"
_LONGEST_KEY_FILE = 4096
# The work factor that the age program uses. It takes 256 MB.
_WORK = 18
_FORMAT_1, _LONGEST_TOKEN = b"wazuh-triage-backup", 8 * 1024 * 1024


def encrypt(archive: IO[bytes], out: IO[bytes], passphrase: str) -> None:
    key = pyrage.x25519.Identity.generate()
    with zipfile.ZipFile(out, "w") as container:
        container.writestr(_KEY, _locked(f"{key}\n".encode(), passphrase))
        with container.open(_ARCHIVE, "w", force_zip64=True) as encrypted:
            try:
                pyrage.encrypt_io(archive, encrypted, [key.to_public()])
            except pyrage.EncryptError as error:
                raise OSError(str(error)) from None


def _locked(secret: bytes, passphrase: str) -> bytes:
    """An age file with one scrypt recipient, as https://age-encryption.org/v1 lays it out.

    pyrage would choose the work by this machine's speed: a gigabyte of memory on a quick one, here and at each restore.
    """
    file_key, salt, nonce = (os.urandom(16) for _ in range(3))
    try:
        wrapping = Scrypt(b"age-encryption.org/v1/scrypt" + salt, 32, 2**_WORK, 8, 1).derive(passphrase.encode())
    except UnsupportedAlgorithm:  # In FIPS mode OpenSSL has no scrypt, and pyrage has its own.
        return bytes(pyrage.passphrase.encrypt(secret, passphrase))

    def text(data: bytes) -> bytes:
        return base64.b64encode(data).rstrip(b"=")

    wrapped = ChaCha20Poly1305(wrapping).encrypt(bytes(12), file_key, None)
    header = b"age-encryption.org/v1\n-> scrypt %s %d\n%s\n---" % (text(salt), _WORK, text(wrapped))
    mac = hmac.digest(HKDF(SHA256(), 32, None, b"header").derive(file_key), header, "sha256")
    # The last byte of the nonce marks the last chunk, and there is only one.
    payload = ChaCha20Poly1305(HKDF(SHA256(), 32, nonce, b"payload").derive(file_key))
    return b"%s %s\n%s%s" % (header, text(mac), nonce, payload.encrypt(bytes(11) + b"\1", secret, None))


def decrypt(backup: Path, archive: IO[bytes], passphrase: str) -> None:
    with backup.open("rb") as file:
        start = file.readline(200)
        if start.startswith(_FORMAT_1):
            _decrypt_format_1(start, file, archive, backup, passphrase)
        elif start.startswith(b"PK"):
            _decrypt_age(file, archive, backup, passphrase)
        else:
            raise InputError(f"{backup}: is not a wazuh-triage backup.")


def _refusal(backup: Path, cause: str) -> InputError:
    return InputError(f"{backup}: {cause}. Nothing was changed.")


def _decrypt_age(file: IO[bytes], archive: IO[bytes], name: Path, passphrase: str) -> None:
    try:
        with zipfile.ZipFile(file) as container:
            if not {_KEY, _ARCHIVE} <= set(container.namelist()):
                raise _refusal(name, "is not a wazuh-triage backup, or is from a later release")
            with container.open(_KEY) as locked:
                key = _unlocked(locked.read(_LONGEST_KEY_FILE), name, passphrase)
            with container.open(_ARCHIVE) as encrypted:
                pyrage.decrypt_io(encrypted, archive, [key])
    except (zipfile.BadZipFile, EOFError, NotImplementedError, RuntimeError, ValueError):
        raise _refusal(name, "is damaged or cut off") from None
    except (pyrage.DecryptError, pyrage.IdentityError, OSError) as error:
        raise _refusal(name, f"is damaged, or there is no space to unpack it in TMPDIR ({error})") from None


def _unlocked(locked: bytes, name: Path, passphrase: str) -> object:
    try:
        key = pyrage.passphrase.decrypt(locked, passphrase)
    except pyrage.DecryptError as error:
        if "work" in str(error):
            # age sets the work by the speed of the machine, and refuses what would take sixteen times as long.
            raise _refusal(name, "this machine is too slow or too busy to check the passphrase. Try again") from None
        raise _refusal(name, "the passphrase is wrong") from None
    return pyrage.x25519.Identity.from_str(key.decode().strip())


def _decrypt_format_1(header: bytes, file: IO[bytes], archive: IO[bytes], name: Path, passphrase: str) -> None:
    """Each piece starts with its own number and the number of pieces."""
    number, pieces = 0, 1
    try:
        _, _, salt = header.split()
        key = Scrypt(bytes.fromhex(salt.decode()), 32, 2**17, 8, 1).derive(passphrase.encode())
        cipher = Fernet(base64.urlsafe_b64encode(key))
        while token := file.readline(_LONGEST_TOKEN).strip():
            place, _, piece = cipher.decrypt(token).partition(b"\n")
            found, pieces = map(int, place.split())
            if found != (number := number + 1):
                raise InvalidToken
            archive.write(piece)
    except (InvalidToken, ValueError):
        raise _refusal(name, "is damaged" if number else "is damaged, or the passphrase is wrong") from None
    except UnsupportedAlgorithm:
        raise _refusal(
            name, "needs scrypt, which FIPS mode forbids here. Restore it elsewhere, and make a new backup there"
        ) from None
    if number != pieces:
        raise _refusal(name, "is cut off")
