"""Invented alerts in Wazuh's shape, for the demo, the guard cases, benchmarks and tests."""
