# Create an app "from a manifest" at https://api.slack.com/apps and paste this in.
display_information:
  name: wazuh-triage
  description: Sends the Wazuh alerts that matter, and learns from your verdicts
features:
  bot_user:
    display_name: wazuh-triage
  slash_commands:
    - command: /triage
      description: Status, reasons, search and rules
      usage_hint: status | why ALERT_ID | search WORDS | rules
      should_escape: false
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
      # Add usergroups:read if `slack.analysts` or `slack.leads` names a user group.
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  token_rotation_enabled: false
