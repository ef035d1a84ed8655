alerts_log: /var/ossec/logs/alerts/alerts.json
metrics_port: 9464
# A published port does not reach the container's own loopback.
metrics_listen: 0.0.0.0
# console: {address: wazuh.example.org, listen: 0.0.0.0}
# Wazuh's container cannot see this one's files.
write_back: no
slack:
  channel: C0123456789
