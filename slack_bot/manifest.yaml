# Create an app "from a manifest" at https://api.slack.com/apps and paste this in.
display_information:
  name: wazuh-triage
  description: Sends the Wazuh alerts that matter, and learns from your verdicts
features:
  app_home:
    home_tab_enabled: true
    # Ask sends its question there. People answer with buttons, and cannot write to the bot.
    messages_tab_enabled: true
    messages_tab_read_only_enabled: true
  bot_user:
    display_name: wazuh-triage
  slash_commands:
    - command: /triage
      description: The queue of incidents, search, rules and status
      usage_hint: open | mine | handover | incident N | host X | account X | search WORDS | help
      should_escape: false
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
      # Without `slack.analysts`, only the channel's members may act. These two let the bot see who they are.
      - channels:read
      - groups:read
      # For Ask: to find the owner of an account by mail address, and to send them a direct message.
      - im:write
      - users:read
      - users:read.email
      # Add usergroups:read if `slack.analysts` or `slack.leads` names a user group.
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  token_rotation_enabled: false
