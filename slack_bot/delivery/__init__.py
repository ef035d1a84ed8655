"""Works off the outbox: posts, edits and reminders."""
