"""The certificate that the console shows to browsers: the site's own, or else a self-signed one."""

import ssl
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from foundation.errors import InputError
from triage.audit.signing import read_certificate
from triage.config import Config
from triage.store.integrity import hand_over
from triage.store.state import write_private

OWN_FILE = "console.pem"
# Apple's devices refuse a certificate that lasts more than 825 days.
_LASTS, RENEWED_WITHIN = timedelta(days=820), timedelta(days=30)


def certificate_files(config: Config) -> tuple[Path, Path]:
    """The certificate and its key. Raises `InputError` if they cannot be used."""
    settings, own = config.console, config.state / OWN_FILE
    if not settings.certificate:
        if not own.exists() or not names(made := read_certificate(own), settings.address) or ends_soon(made):
            write_private(own, [_self_signed(settings.address)])
            hand_over(own)
        return own, own
    certificate, key = Path(settings.certificate), Path(settings.key)
    read_certificate(certificate)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError:
        raise InputError(
            f"{key}: `console.key` must be the PEM key of `console.certificate`, without a passphrase, "
            "and the service's user must be able to read it."
        ) from None
    return certificate, key


def ends_soon(certificate: x509.Certificate) -> bool:
    return certificate.not_valid_after_utc < datetime.now(timezone.utc) + RENEWED_WITHIN


def names(certificate: x509.Certificate, address: str) -> bool:
    """Whether a browser takes the certificate to be for that name or IP address."""
    with suppress(x509.ExtensionNotFound):
        named = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        wanted = {str(_general_name(address).value).lower(), f"*.{address.lower().partition('.')[2]}"}
        return any(str(name.value).lower() in wanted for name in named)
    return False


def _general_name(address: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(address))
    except ValueError:
        return x509.DNSName(address)


def _self_signed(address: str) -> bytes:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(timezone.utc)
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"wazuh-triage console on {address}"[:64])])
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - timedelta(days=1), now + _LASTS
        )
        .add_extension(x509.SubjectAlternativeName([_general_name(address)]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
