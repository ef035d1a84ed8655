"""Whom Slack mentions."""

from triage.config import Config


def on_call(config: Config) -> tuple[str, ...]:
    """For urgent cards and confirmed threats. Without `slack.on_call`, those who would get the escalation."""
    slack = config.slack
    return slack.on_call or slack.escalate_to or slack.leads
