"""Events for other systems: signed JSON, PagerDuty and Wazuh itself."""
