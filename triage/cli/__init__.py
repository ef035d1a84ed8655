"""The wazuh-triage command. Each module of this package adds the commands in its list `COMMANDS`."""

import io
import os
import sqlite3
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

# numpy's BLAS would start a thread for each core, and they spin. Nothing here multiplies large matrices with it.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from foundation.errors import InputError
from foundation.interpreter import tune_interpreter
from triage.service.logs import start_logging
from triage.store.integrity import WAY_BACK, is_damage

_MODULES = [module.name for module in iter_modules(__path__)]
# These close all their files themselves. Python would then take most of a second to free what they have remembered.
_END_AT_ONCE = frozenset({"replay", "serve"})
# Where to look first for the commands that are not in a module of their own name.
_HOMES = dict.fromkeys(("report", "hidden", "digest", "drill"), "reports") | dict.fromkeys(
    ("search", "why"), "incidents"
)


class _Commands(click.Group):
    """Imports only the modules that it must, so that a command does not wait for the libraries of all the others."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in sorted(_MODULES, key=lambda module: module != _HOMES.get(cmd_name, cmd_name)):
            if cmd_name not in self.commands:
                self._add_commands_of(module)
        return self.commands.get(cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        for module in _MODULES:
            self._add_commands_of(module)
        return sorted(self.commands)

    def _add_commands_of(self, module: str) -> None:
        for command in getattr(import_module(f"{__name__}.{module}"), "COMMANDS", ()):
            self.add_command(command)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        except OSError as error:
            raise click.ClickException(
                f"{error.filename or 'A file'}: {error.strerror or error}. "
                "Check the path, its permissions and free space."
            ) from None
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                raise click.ClickException(f"The database in `state_dir` is damaged ({error}). {WAY_BACK}") from None
            if not isinstance(error, sqlite3.OperationalError):
                raise
            raise click.ClickException(
                f"The state cannot be used: {error}. Check its permissions and free space."
            ) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="wazuh-triage")
def main() -> None:
    """Suppresses Wazuh's false alarms and sends real threats to analysts in Slack."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    start_logging()


def run() -> None:
    """The program, as a process of its own."""
    tune_interpreter()
    try:
        main(prog_name="wazuh-triage")
    except SystemExit as end:
        if end.code or _END_AT_ONCE.isdisjoint(sys.argv[1:2]):
            raise
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)
