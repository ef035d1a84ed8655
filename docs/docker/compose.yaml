# A side container that follows the alerts of wazuh-docker's single-node stack. It changes nothing in Wazuh's own.
services:
  wazuh-triage:
    build: {context: ../.., dockerfile: docs/docker/Dockerfile}
    restart: unless-stopped
    # The service takes up to 20 seconds to finish what it is sending. Docker would kill it after 10.
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: [/tmp]
    # Group wazuh in the manager's image, which may read the alerts.
    group_add: ["999"]
    environment: [SLACK_BOT_TOKEN, SLACK_APP_TOKEN, INDEXER_PASSWORD, WAZUH_API_PASSWORD]
    ports:
      # /metrics and /health need no sign-in, so only this machine and the compose network can reach them.
      - 127.0.0.1:9464:9464
      # For the console, also set `console.address` in the config.
      # - 9465:9465
    volumes:
      - wazuh_logs:/var/ossec/logs:ro
      - ./config:/etc/wazuh-triage:ro
      - state:/var/lib/wazuh-triage
      # For a restore, which unpacks the whole database. /tmp is held in memory.
      - /var/tmp

volumes:
  state:
  wazuh_logs:
    external: true
    name: single-node_wazuh_logs
