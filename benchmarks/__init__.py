"""Each module is a command that prints tables for results/. Run it with `python -m benchmarks.NAME --help`."""
