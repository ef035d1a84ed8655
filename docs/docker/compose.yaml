# A side container that follows the alerts of wazuh-docker's single-node stack. It changes nothing in Wazuh's own.
services:
  wazuh-triage:
    build: {context: ../.., dockerfile: docs/docker/Dockerfile}
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: [/tmp]
    # Group wazuh in the manager's image, which may read the alerts.
    group_add: ["999"]
    environment: [SLACK_BOT_TOKEN, SLACK_APP_TOKEN]
    volumes:
      - wazuh_logs:/var/ossec/logs:ro
      - ./config:/etc/wazuh-triage:ro
      - state:/var/lib/wazuh-triage

volumes:
  state:
  wazuh_logs:
    external: true
    name: single-node_wazuh_logs
