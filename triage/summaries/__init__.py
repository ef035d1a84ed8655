"""What is said of an incident, in Slack, in the console, in reports and to other systems."""
