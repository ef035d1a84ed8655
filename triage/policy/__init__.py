"""What becomes of an alert: `findings` speak against it, `excuses` drop some of them, and the strongest left decides.

`evidence` gathers all that both need. Whether people have been told already is for `triage.incidents.receipts`.
"""
