"""Responses, questions and agents in words. Each line claims only what is known."""

from datetime import datetime, tzinfo

from triage.phrases import counted, minute, person, some
from triage.store.orders import Order, Stage
from triage.store.questions import Question, Reply
from wazuh_integration.server_api import Agent

_STAGES = {
    Stage.CONFIRMED: "being sent",
    Stage.SENDING: "being sent",
    Stage.SENT: "sent, and not yet reported by the agent",
    Stage.ACCEPTED: "accepted by its receiver{limit}",
    Stage.STARTED: "started on the agent{limit}",
    Stage.UNDONE: "ended by the agent at {changed}",
    Stage.FAILED: "failed, because {cause}",
    Stage.IN_DOUBT: "may or may not have been sent, because {cause}. Check on the host",
    Stage.NOT_HEARD_OF: "sent, but not heard of since. Check on the host",
}
_REPLIES = {
    Reply.AWAITED: "{asker} asked {member} at {asked}, and has no answer yet.",
    Reply.YES: "{member} answered Yes at {changed}, {yes}. An intruder with that Slack account could say so too.",
    Reply.NO: "{member} answered No at {changed}, {no}.",
    Reply.NOT_SURE: "{member} answered Not sure at {changed}.",
    Reply.SILENCE: "{member} has not answered the question that {asker} sent at {asked}.",
    Reply.UNDELIVERED: "Slack did not take the question that {asker} sent to {member} at {asked}.",
}


def exactly(seconds: int) -> str:
    """Unlike `duration`, this does not round."""
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds % size == 0:
            return counted(seconds // size, unit)
    return counted(seconds, "second")


def _clock(time: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(time, zone):%a %H:%M}"


def account_of(order: Order, zone: tzinfo) -> str:
    limit = f", for {exactly(order.seconds)}" if order.seconds else ", with no time limit"
    stage = _STAGES[order.stage].format(limit=limit, changed=_clock(order.changed, zone), cause=order.cause)
    what = " ".join(filter(None, (order.response, order.value, "on", order.host)))
    return f"{what} ({person(order.name)}, {_clock(order.time, zone)}): {stage}."


def reply_to(question: Question, zone: tzinfo) -> str:
    yes, no = ("it was them", "it was not them") if question.is_owner else ("it was expected", "it was not expected")
    return _REPLIES[question.reply].format(
        asker=person(question.name),
        member=person(question.member_name),
        asked=_clock(question.time, zone),
        changed=_clock(question.changed, zone),
        yes=yes,
        no=no,
    )


def agent_in_words(host: str, agent: Agent, zone: tzinfo) -> str:
    parts = (
        agent.system,
        agent.groups and f"in the agent groups {some(list(agent.groups))}",
        agent.status not in ("", "active") and agent.status.replace("_", " "),
        agent.last_contact and f"last contact {minute(agent.last_contact, zone)}",
    )
    return " · ".join([f"{host} is agent {agent.id}", *(str(part) for part in parts if part)])
