"""An address outside the service, with its secrets: a webhook, a response or the heartbeat."""

import base64
import hmac
import re

from foundation.errors import InputError
from foundation.web import Client, NoAnswer, check_destination
from triage.config import Heartbeat, Secrets, Webhook
from triage.config.responses import Response

_ENCODED_KEY = "whsec_"


def _signing_key(secret: str, name: str) -> bytes:
    try:
        if secret.startswith(_ENCODED_KEY):
            return base64.b64decode(secret.removeprefix(_ENCODED_KEY), validate=True)
    except ValueError:
        raise InputError(f"{name}: what follows {_ENCODED_KEY} is not base64. Copy the key again.") from None
    return secret.encode()


class Destination:
    """Each call is made once, and raises `NotAccepted` unless the answer is a success."""

    def __init__(self, settings: Webhook | Response | Heartbeat, secrets: Secrets, key: str, default: str = "") -> None:
        """`key` is where the settings are in the config. `default` is the address if they give none."""
        names = settings.secret_names
        values = {key: secrets.named.get(name, "") for key, name in names.items()}
        # The names of the secrets that it needs and that are not set.
        self.missing = [name for key, name in names.items() if not values[key]]
        self._url = values.get("url_env") or settings.url or default
        try:
            if values.get("url_env"):
                check_destination(self._url, settings.url_env)
        except ValueError as error:
            raise InputError(f"{error}.") from None
        self._client = Client(settings.ca_file, f"{key}.ca_file")
        self._signing_key = _signing_key(values.get("signing_key_env", ""), names.get("signing_key_env", ""))
        self._authorization = values.get("authorization_env", "")
        if not re.fullmatch(r"[ -~]*", self._authorization):
            raise InputError(f"{names['authorization_env']}: holds a character that no HTTP header may. Copy it again.")

    def ping(self) -> None:
        self._call("GET", None, {})

    def send(self, event: str, body: bytes, now: float) -> None:
        """Posts JSON with the headers of the Standard Webhooks specification. `event` is the id of the message."""
        headers = {"Content-Type": "application/json", "webhook-id": event, "webhook-timestamp": str(int(now))}
        if self._signing_key:
            signature = hmac.digest(self._signing_key, f"{event}.{int(now)}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        self._call("POST", body, headers | ({"Authorization": self._authorization} if self._authorization else {}))

    def _call(self, method: str, body: bytes | None, headers: dict[str, str]) -> None:
        if self.missing:
            raise NoAnswer(f"{' and '.join(self.missing)} is not set", may_have_arrived=False)
        self._client.call(method, self._url, body, headers, most_bytes=0).accepted()
