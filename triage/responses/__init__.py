"""Acting on an incident: responses through Wazuh or a webhook, and asking the person."""
