"""Asks a person whether an incident was their doing, and records the answer."""

import re
from datetime import tzinfo

from msgspec import structs

from triage.config import Config
from triage.config.responses import Ask
from triage.incidents.actions import Actor, Refusal, make_urgent, routes_of
from triage.incidents.on_call import on_call
from triage.messages import Button, Item, Message
from triage.phrases import minute, one_line, person
from triage.records import Incident, Priority
from triage.responses.wording import reply_to
from triage.store import Store
from triage.store.marks import Mark
from triage.store.questions import Question, Questions, Reply
from triage.summaries.findings import ranked_steps
from triage.summaries.headline import deed_in, headline

# What Slack's app needs for this, and one while it has all of that. An app from an older manifest has none.
SCOPES = ("im:write", "users:read", "users:read.email")
CAN_ASK = Mark("can_ask", 0)
# The actions of the buttons under a question.
ANSWERS = {"ask_yes": Reply.YES, "ask_no": Reply.NO, "ask_not_sure": Reply.NOT_SURE}
_MAIL_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")


def account_to_ask(incident: Incident) -> str:
    """The account of the step that names the card, if a card may show it."""
    return ranked_steps(incident)[0].shown.account


def contact_of(account: str, settings: Ask) -> str:
    """A member's id, a mail address to look up in Slack, or empty."""

    def spelled(name: str) -> str:
        # As the keys of the config are when it is read.
        return re.sub(r"[ -]", "_", name.strip().lower())

    table = {spelled(name): contact for name, contact in settings.accounts.items()}
    name = account.rpartition("\\")[2]
    if listed := table.get(spelled(account)) or table.get(spelled(name)):
        return listed
    if _MAIL_ADDRESS.fullmatch(name):
        return name
    domain = settings.mail_domain.lstrip("@")
    return f"{name}@{domain}" if domain and re.fullmatch(r"[\w.-]+", name) else ""


def statement(incident: Incident, zone: tzinfo) -> str:
    """What happened, in the words of the card's headline. So it holds nothing that a card would withhold."""
    step = ranked_steps(incident)[0]
    return one_line(f"{minute(step.shown.time, zone)}: {deed_in(step).on(step.shown.host)}.")


def message_for(question: Question) -> Message:
    """The direct message, as it stands. Until somebody has said No, they still can."""
    title = "Was this you?" if question.is_owner else "Did you expect this?"
    lines = [Item(question.statement)]
    labels = {"ask_yes": "Yes", "ask_no": "No", "ask_not_sure": "Not sure"}
    if question.reply not in ANSWERS.values():
        text = f"{person(question.name)} of the security team is asking. We will never ask you for a password."
    elif question.reply is Reply.NO:
        text, labels = "You answered No. Thank you: the security team has been called.", {}
    else:
        text, labels = f"You answered {question.reply.value.capitalize()}. Thank you.", {"ask_no": "Change it to No"}
    buttons = tuple(Button(label, action, question.id) for action, label in labels.items())
    return Message(title, (*lines, Item(text, buttons)))


def record_question(store: Store, question: Question, actor: Actor) -> bool:
    """False if it is stored already. It is stored before it is sent, so that nobody is asked twice."""
    questions = Questions(store)
    with store.transaction():
        if questions.get(question.id):
            return False
        for other in questions.of_incident(question.incident):
            if other.member == question.member and other.reply is Reply.AWAITED:
                raise Refusal(f"{person(other.name)} has already asked that person, who has not answered yet.")
        questions.save(question)
        store.audit.record(str(actor), "asked", question.time, incident=question.incident, member=question.member)
        store.outbox.queue_redraws([question.incident], question.time)
    return True


def record_answer(config: Config, store: Store, question_id: str, reply: Reply, actor: Actor, now: float) -> Question:
    """Raises `Refusal` unless the actor is the person who was asked. An answer can only be changed to No."""
    with store.transaction():
        question = Questions(store).get(question_id)
        if question is None or question.member != actor.user:
            raise Refusal("Only the person who was asked can answer this.")
        if question.reply is Reply.NO or (question.reply in ANSWERS.values() and reply is not Reply.NO):
            return question
        return record_reply(config, store, question, reply, now, actor)


def record_reply(
    config: Config, store: Store, question: Question, reply: Reply, now: float, actor: Actor | None = None
) -> Question:
    """Tells the analyst who asked. Only No changes the incident: an intruder may hold the Slack account too."""
    question = structs.replace(question, reply=reply, changed=now)
    with store.transaction():
        Questions(store).save(question)
        who = str(actor) if actor else "wazuh-triage"
        store.audit.record(who, "answer", now, incident=question.incident, member=question.member, answer=reply.value)
        store.outbox.queue_redraws([question.incident], now)
        incident = store.incidents.get(question.incident)
        if incident is None or reply is Reply.UNDELIVERED:
            return question
        people, priority = [question.user], Priority.SCORED
        if actor and reply is Reply.NO:
            make_urgent(store, incident, actor, now)
            people, priority = [*on_call(config), question.user], Priority.AT_ONCE
        title = f"{'URGENT: ' * (reply is Reply.NO)}{reply_to(question, config.zone)}"
        notice = Message(title, (Item(headline(incident)),), tuple(dict.fromkeys(people)))
        for route in routes_of(incident):
            store.outbox.queue_notice(incident.id, route, priority, notice, now)
    return question
