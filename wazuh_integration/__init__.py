"""The alert record, its parser, and the ways in which alerts arrive."""
