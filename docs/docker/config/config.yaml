alerts_log: /var/ossec/logs/alerts/alerts.json
metrics_port: 9464
# Wazuh's container cannot see this one's files.
write_back: no
slack:
  channel: C0123456789
