"""Each module is a command that prints one of the tables in docs/. Run it with `python -m benchmarks.NAME --help`."""
