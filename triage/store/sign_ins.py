"""The console's sign-in links and sessions. Only hashes are stored, so a copy of the state signs nobody in."""

import secrets
from hashlib import sha256
from typing import NamedTuple

from triage.store.database import Database
from triage.store.marks import Mark

LINK_MINUTES = 10
# Where the service's console answers. It is empty while the service has none.
CONSOLE_URL = Mark("console_url", "")
_LINK, _SESSION = "link", "session"
_IN_FORCE = "hash = ? AND kind = ? AND begins <= ?3 AND ?3 < ends"


class Visitor(NamedTuple):
    # A Slack id, or "" for somebody who signed in from the manager's shell.
    user: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.user})" if self.user else self.name


def _hash(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


class SignIns:
    def __init__(self, database: Database) -> None:
        self._db = database

    def link(self, console_url: str, visitor: Visitor, page: str, now: float) -> str:
        """An address that signs the visitor in once, and then leads to that page."""
        return f"{console_url}/sign-in/{self._add(_LINK, visitor, page, now, LINK_MINUTES * 60)}"

    def spend(self, link_secret: str, now: float) -> tuple[Visitor, str] | None:
        """Whose link it was and its page, unless it is used, expired or none of ours."""
        # Anybody can try a link, and must not hold up the decisions by doing so.
        if not (found := self._find(link_secret, _LINK, now)):
            return None
        return found if self._db.write("DELETE FROM sign_ins WHERE hash = ?", _hash(link_secret)).rowcount else None

    def start_session(self, visitor: Visitor, now: float, seconds: float) -> str:
        return self._add(_SESSION, visitor, "", now, seconds)

    def visitor(self, session_secret: str, now: float) -> Visitor | None:
        found = self._find(session_secret, _SESSION, now)
        return found[0] if found else None

    def end_session(self, session_secret: str) -> None:
        self._db.write("DELETE FROM sign_ins WHERE hash = ?", _hash(session_secret))

    def _add(self, kind: str, visitor: Visitor, page: str, now: float, seconds: float) -> str:
        secret = secrets.token_urlsafe(32)
        with self._db.transaction():
            self._db.write("DELETE FROM sign_ins WHERE ends <= ?", now)
            row = _hash(secret), kind, *visitor, page, int(now) - 60, now + seconds
            self._db.write("INSERT INTO sign_ins VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        return secret

    def _find(self, secret: str, kind: str, now: float) -> tuple[Visitor, str] | None:
        sql = f"SELECT user, name, page FROM sign_ins WHERE {_IN_FORCE}"
        row = self._db.run(sql, _hash(secret), kind, now).fetchone()
        return (Visitor(row[0], row[1]), row[2]) if row else None
