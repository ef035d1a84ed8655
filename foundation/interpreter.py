"""Settings of Python itself."""

import gc


def tune_interpreter() -> None:
    """Call once in a process that runs the pipeline, and best before the libraries are imported.

    A batch makes many objects and no cycles, so frequent collections find nothing and cost about a quarter of its time.
    """
    gc.set_threshold(500_000, 20, 20)
