"""Synthetic alerts in Wazuh's shape, for the demo, the drill, the gate for retrained models, benchmarks and tests.

`library` has the attacks, `alerts` has single everyday alerts, and `hospital` plays both on an invented site.
"""
