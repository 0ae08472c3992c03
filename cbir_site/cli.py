"""The `tessera` command, which is also `manage.py`."""

import gc
import io
import os
import resource
import sys
from contextlib import suppress

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

_OPEN_FILES = 8192
# These share the cores out themselves, so libraries that start threads would only fight them.
_SERVERS = (["serve"], ["run_worker"])


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "cbir_site.settings"
    if sys.argv[1:2] in _SERVERS:
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # Before NumPy loads.
    _allow_more_open_files()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A locale may lack the dash of "20–40".
    gc.disable()
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    gc.freeze()  # What was imported stays, and need not be looked through again, even at the exit.
    gc.enable()
    try:
        if sys.argv[1:] in ([], ["--help"], ["-h"]):
            print(_overview())
        else:
            execute_from_command_line()
        sys.stdout.flush()
    except BrokenPipeError:  # As with `| head`. Python would flush again, and complain.
        os._exit(141)
    except SystemExit:
        with suppress(OSError):  # The command has said that its output did not fit on the disk.
            sys.stdout.close()
        raise


def _allow_more_open_files() -> None:
    """Every mapped column holds a descriptor, and macOS starts a process with 256."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < allowed < _OPEN_FILES:
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(most, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _overview() -> str:
    from retrieval.library.commands import TesseraCommand

    commands = {
        name: load_command_class(app, name)
        for name, app in get_commands().items()
        if app.startswith(("cbir_site", "evaluation", "retrieval"))
    }
    names = [name for name, command in commands.items() if isinstance(command, TesseraCommand)]
    names.sort(key=lambda name: (name != "start", name))
    return "\n".join(
        [
            "Tessera searches photo collections by content.\n",
            *(f"  {name:<20} {commands[name].help.splitlines()[0]}" for name in names),
            "\n`tessera COMMAND --help` gives its options; `tessera help` adds Django's commands.",
        ]
    )
