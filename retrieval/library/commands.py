"""What all of Tessera's commands have in common."""

import json
import re
import signal
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NoReturn, TypeVar

from django import db
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.forms import BaseForm

from retrieval.batches import batched
from retrieval.library import home
from retrieval.library.catching_up import rebuild_if_lost
from retrieval.library.checks import check_home
from retrieval.library.errors import LibraryError
from retrieval.library.filters import Orientation
from retrieval.library.folders import resolve
from retrieval.library.jobs import explain
from retrieval.library.paths import legible

AnyForm = TypeVar("AnyForm", bound=BaseForm)

# In a file's name: what a terminal would obey, and bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LINES_AT_ONCE = 1_000


class TesseraCommand(BaseCommand):
    """Works on a new home, answers as text or as JSON, and reports bad input in one line.

    A subclass implements `run`, which returns a JSON value, and `lines`, which words it.
    """

    reads_index = True
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color",
    }  # fmt: skip

    def run(self, **options: Any) -> Any:
        raise NotImplementedError

    def lines(self, answer: Any) -> Iterable[str]:
        return () if answer is None else [str(answer)]

    def json_parts(self, answer: Any) -> Iterable[str]:
        return [json.dumps(answer, allow_nan=False)]

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="answer with one JSON value")

        def error(message: str) -> NoReturn:  # Without the usage text that argparse would add.
            parser.exit(2, f"{subcommand}: {message}\n")

        parser.error = error  # type: ignore[method-assign]
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM):  # A script's `&` has SIGINT ignored.
            signal.signal(stop, signal.default_int_handler)
        try:
            home.prepare()
            if self.reads_index:
                rebuild_if_lost()
            self.answer(self.run(**options), as_json=options["json"])
        except BrokenPipeError:
            raise  # Nobody is reading any more, which is no fault to report.
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except (LibraryError, OSError, db.Error) as error:
            raise CommandError(explain(error)) from error
        except KeyboardInterrupt:
            raise SystemExit(130) from None

    def warn_of_set_up(self) -> None:
        """The home's system checks alone: all of Django's would double the time to start."""
        for warning in check_home():
            self.stderr.write(legible(f"{warning.msg} {warning.hint}"))

    def answer(self, answer: Any, as_json: bool) -> None:
        for part in chain(self.json_parts(answer), "\n") if as_json else _text(self.lines(answer)):
            self.stdout.write(part, ending="")
        self.stdout.flush()


def json_array(arrays: Iterable[str]) -> Iterator[str]:
    """Several JSON arrays, none of them empty, as the parts of one."""
    yield "["
    for number, array in enumerate(arrays):
        yield ("," if number else "") + array[1:-1]
    yield "]"


def _text(lines: Iterable[str]) -> Iterator[str]:
    for batch in batched(lines, _LINES_AT_ONCE):
        text = "\n".join(batch) + "\n"
        harmless = all(map(str.isprintable, batch))  # Twice as quick as the pattern.
        yield text if harmless else _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def validated(
    form_class: type[AnyForm],
    options: Mapping[str, Any],
    names: Mapping[str, str] = {},
    **kwargs: Any,
) -> AnyForm:
    """The form that pages use, bound to a command's options; `names` renames fields."""
    form = form_class(
        {name: value for name, value in options.items() if value is not None}, **kwargs
    )
    for name, messages in form.errors.items():
        field = "" if name == NON_FIELD_ERRORS else f"{names.get(name, name).replace('_', '-')}: "
        raise LibraryError(f"{field}{messages[0]}")
    return form


def add_filter_arguments(parser: CommandParser) -> None:
    """The options that `FilterForm` validates."""
    filters = parser.add_argument_group("filters")
    filters.add_argument("--folder", metavar="F", type=lambda text: str(resolve(text)))
    filters.add_argument("--taken-from", metavar="YYYY-MM-DD")
    filters.add_argument("--taken-to", metavar="YYYY-MM-DD")
    filters.add_argument("--orientation", choices=Orientation.values)
    filters.add_argument("--min-size", metavar="PIXELS", help="on the long side")
    filters.add_argument("--keyword", metavar="WORDS")
    filters.add_argument("--demo", action="store_true", help="search the demo photos instead")
