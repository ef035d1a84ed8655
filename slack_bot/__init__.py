"""Cards, their delivery to Slack, and what analysts send back."""
