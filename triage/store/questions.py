"""What people were asked about an incident, and what they answered."""

from enum import Enum

import msgspec
from msgspec import Struct

from triage.store.database import Database


class Reply(str, Enum):
    """The values are stored, and are the audit log's words."""

    AWAITED = "awaited"
    YES = "yes"
    NO = "no"
    NOT_SURE = "not sure"
    SILENCE = "silence"
    UNDELIVERED = "undelivered"


class Question(Struct, frozen=True):
    id: str
    incident: int
    # The Slack id and name of the person who is asked, and of the analyst who asks.
    member: str
    member_name: str
    user: str
    name: str
    # Whether the member owns the account, and so is asked "Was this you?" in place of "Did you expect this?"
    is_owner: bool
    # What happened, in one sentence.
    statement: str
    time: float
    reply: Reply = Reply.AWAITED
    changed: float = 0


class Questions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def _select(self, where: str, *values: object) -> list[Question]:
        rows = self._db.run(f"SELECT body FROM questions WHERE {where} ORDER BY rowid", *values).fetchall()
        return [msgspec.json.decode(body, type=Question) for (body,) in rows]

    def get(self, question_id: str) -> Question | None:
        return next(iter(self._select("id = ?", question_id)), None)

    def of_incident(self, incident: int) -> list[Question]:
        return self._select("incident = ?", incident)

    def awaited(self) -> list[Question]:
        return self._select("reply = ?", Reply.AWAITED.value)

    def save(self, question: Question) -> None:
        sql = """INSERT INTO questions VALUES (?, ?, ?, ?)
                 ON CONFLICT (id) DO UPDATE SET reply = excluded.reply, body = excluded.body"""
        body = msgspec.json.encode(question).decode()
        self._db.write(sql, question.id, question.incident, question.reply.value, body)
