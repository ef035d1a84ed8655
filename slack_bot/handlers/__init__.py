"""Clicks, forms and slash commands from Slack."""
