"""Matches alerts against Sigma rules: our own (`shipped`), and the site's and the community's (`library`).

`compiler` turns rule files into the plain records of `compiled`. It runs in a process of its own, which `compilation`
starts unless a cache has them. `log_sources` says where an alert holds the fields that rules name, `index` finds the
rules that match those fields, and `detections` is what the rest of the project calls.
"""

from rules.sigma.compiled import Match

__all__ = ["Match"]
