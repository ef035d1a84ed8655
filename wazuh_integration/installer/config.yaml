# Every key is optional, and paths are relative to this file. docs/reference.md describes them all.
# After an edit: systemctl restart wazuh-triage. The files named here are reloaded by themselves.

state_dir: $state
secrets_file: secrets.env

# Wazuh's integrator skips whatever arrives while it is down. Following this file closes that gap.
${follows}alerts_log: $alerts

slack:
  # The channel's id, with the bot invited. Until it is set, cards go to the journal.
  channel:
  # proxy: http://proxy.example.org:3128
  # leads: [U0123456789]       # who may approve rules
  # analysts: [S0123456789]    # who may give verdicts; by default, whoever is in our channels

# Sigma rules: your own, and those that `wazuh-triage sigma update` fetches.
sigma: [sigma]

# assets: assets.csv           # draft it with: wazuh-triage assets init
# rules: rules.yaml
# staff_domains: [example.org] # mail addresses in these domains are shown; others may be patients', and are withheld
# dashboard_url: https://wazuh.example.org
# shadow: yes                  # post only the digest, to try it out
# digest: {at: "08:00", timezone: Europe/Vienna}

# To block addresses from a card, run install.sh --timed-block 60. It prints what to add here.
# For Ask to find the owner of the account jdoe in Slack, as jdoe@example.org:
# ask: {mail_domain: example.org}

# The web console listens on 127.0.0.1:9465. With an address it is open to analysts' browsers, over TLS.
# Without `certificate` and `key` it makes a self-signed certificate.
# console: {address: wazuh.example.org, certificate: console.pem, key: console.key}

# /metrics and /health, on 127.0.0.1 only.
metrics_port: 9464

# For a cluster, or for Wazuh 5:
# indexer:
#   url: https://indexer.example.org:9200
#   username: triage
#   ca_file: root-ca.pem
