"""Web addresses from the config, and the one way to call them. An address may be a secret, so no error quotes it."""

import re
import ssl
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from foundation.errors import InputError

if TYPE_CHECKING:
    from urllib3 import PoolManager

_MOST_REDIRECTS = 5


def is_loopback(url: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127(\.[0-9]{1,3}){3}", urlsplit(url).hostname or ""))


def check_address(url: str, what: str, encrypted: bool = False) -> SplitResult:
    """Raises ValueError. With `encrypted`, plain HTTP is allowed only within this machine."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError(f"{what} is no web address. Start it with https:// or http://, and check its host and port")
    if encrypted and parts.scheme == "http" and not is_loopback(url):
        raise ValueError(f"{what} would send data across the network in the clear. Start it with https://")
    return parts


def check_destination(url: str, what: str) -> None:
    """Raises ValueError unless a `Client` may call it."""
    if "@" in check_address(url, what, encrypted=True).netloc:
        raise ValueError(f"{what} holds a user name or password, which would not be sent. Remove it")
    if not re.fullmatch(r"[!-~]+", url):
        raise ValueError(f"{what} holds a space or a character outside ASCII. Percent-encode it")


def tls_context(ca_file: str, key: str, ca_alone: bool = False) -> ssl.SSLContext:
    """Trusts the certificates in the file that the config's `key` names and, unless `ca_alone`, the system's.

    Python's default context is not used. From 3.13 on it refuses an authority without the keyUsage extension, which
    Wazuh's root-ca.pem and many private authorities lack. The chain, its dates and the host name are all checked.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_flags = ssl.VERIFY_X509_TRUSTED_FIRST | ssl.VERIFY_X509_PARTIAL_CHAIN
    if not (ca_file and ca_alone):
        context.load_default_certs()
    try:
        if ca_file:
            context.load_verify_locations(ca_file)
    except OSError:
        raise InputError(f"{ca_file}: `{key}` is no readable PEM certificate. Check the path.") from None
    return context


class NotAccepted(Exception):
    """`status` is the HTTP status, or 0 if no answer came. `wait` is the pause that was asked for, in seconds."""

    def __init__(self, cause: str, status: int = 0, wait: float = 0) -> None:
        super().__init__(cause)
        self.status, self.wait = status, wait


class NoAnswer(NotAccepted):
    """Unless `may_have_arrived`, the request is known not to have been sent. `untrusted` blames the certificate."""

    def __init__(self, cause: str, may_have_arrived: bool = True, untrusted: bool = False) -> None:
        super().__init__(cause)
        self.may_have_arrived, self.untrusted = may_have_arrived, untrusted


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    def accepted(self) -> "Answer":
        """Raises `NotAccepted` unless it is a success."""
        if not 200 <= self.status < 300:
            wait = self.headers.get("Retry-After", "")
            raise NotAccepted(f"HTTP {self.status}", self.status, float(wait) if wait.isdecimal() else 0)
        return self


class Client:
    """Sends each request once, and keeps connections open for the next. Threads may share one.

    A server that is `inside` the site's network, such as the indexer, is never called through the environment's
    proxy. If it has a `ca_file`, no other authority is trusted for it.
    """

    def __init__(self, ca_file: str = "", key: str = "", inside: bool = False, timeout_s: float = 10) -> None:
        self._context, self._inside, self._timeout_s = tls_context(ca_file, key, ca_alone=inside), inside, timeout_s
        self._pools: dict[str, PoolManager] = {}

    def call(
        self,
        method: str,
        url: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        most_bytes: int | None = None,
    ) -> Answer:
        """Returns an answer of any status, or raises `NoAnswer`, as it also does for a body over `most_bytes`.

        With `most_bytes` 0 the body is not read. No redirect is followed, since it could lead a secret anywhere.
        """
        from urllib3.exceptions import HTTPError  # Every command imports this module, and few make a call.

        headers = {"User-Agent": "wazuh-triage", **(headers or {})}
        try:
            with self._pool(url).urlopen(
                method, url, body=body, headers=headers, redirect=False, preload_content=False
            ) as answer:
                content = b"" if most_bytes == 0 else answer.read(most_bytes and most_bytes + 1)
        except (HTTPError, OSError, ValueError) as error:
            raise _no_answer(error) from None
        if most_bytes and len(content) > most_bytes:
            raise NoAnswer(f"an answer of more than {most_bytes:,} bytes")
        return Answer(answer.status, answer.headers, content)

    def download(self, url: str, most_bytes: int) -> bytes:
        """A public file, wherever its redirects lead, but never in the clear. Raises `NotAccepted`."""
        for _ in range(_MOST_REDIRECTS + 1):
            answer = self.call("GET", url, most_bytes=most_bytes)
            if not (300 <= answer.status < 400 and "Location" in answer.headers):
                return answer.accepted().body
            try:
                target = urljoin(url, answer.headers["Location"])
                if check_address(target, "a redirect", encrypted=True).scheme == "http" and not is_loopback(url):
                    raise ValueError
            except ValueError:
                raise NotAccepted("a redirect to an address without https") from None
            url = target
        raise NotAccepted("too many redirects")

    def _pool(self, url: str) -> "PoolManager":
        from urllib3 import PoolManager, ProxyManager, make_headers

        proxy = "" if self._inside else proxy_for(url)
        if proxy not in self._pools:
            if proxy:
                login = unquote(urlsplit(proxy).netloc.rpartition("@")[0]) or None
                pool: PoolManager = ProxyManager(
                    proxy, proxy_headers=make_headers(proxy_basic_auth=login), proxy_ssl_context=self._context
                )
            else:
                pool = PoolManager()
            pool.connection_pool_kw |= {"ssl_context": self._context, "timeout": self._timeout_s, "retries": False}
            self._pools[proxy] = pool
        return self._pools[proxy]


def proxy_for(url: str) -> str:
    """What HTTPS_PROXY and NO_PROXY say of this address. Empty means none."""
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    proxy = "" if is_loopback(url) or proxy_bypass(parts.netloc) else getproxies().get(parts.scheme, "")
    return proxy if "://" in proxy or not proxy else f"http://{proxy}"


def _no_answer(error: BaseException) -> NoAnswer:
    """It is named for the first cause, such as ConnectionRefusedError. The messages would quote the address."""
    from urllib3.exceptions import ConnectTimeoutError, ProxyError

    # A refused connection and an unknown name are kinds of ConnectTimeoutError.
    unsent = isinstance(error, ConnectTimeoutError | ProxyError | ValueError)
    while cause := error.__cause__ or next((each for each in error.args if isinstance(each, BaseException)), None):
        error = cause
    untrusted = isinstance(error, ssl.SSLCertVerificationError)
    return NoAnswer(type(error).__name__, may_have_arrived=not (unsent or untrusted), untrusted=untrusted)
