"""The former name of `triage.scenarios`."""
