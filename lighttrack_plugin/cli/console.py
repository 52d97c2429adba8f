"""What commands print: results on standard output, progress and errors on standard error."""

import functools
import json
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer

INTERRUPTED = "interrupted"
_EXPECTED = (ValueError, OSError, ModuleNotFoundError)


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Bad input ends a command with one line, not a traceback."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
        except (*_EXPECTED, KeyboardInterrupt) as error:
            fail(describe(error))

    return run


def describe(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) if isinstance(error, _EXPECTED) else f"{type(error).__name__}: {error}"


def fail(reason: str) -> NoReturn:
    typer.echo(f"Error: {reason}", err=True)
    raise typer.Exit(130 if reason == INTERRUPTED else 1)


def interrupt(*_: object) -> NoReturn:
    """A signal handler that acts once, so that a second signal cannot cut short the closing of files."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def print_table(cells: list[list[str]]) -> None:
    """The first row is the heading."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(text, justify="right" if place else "left") for place, text in enumerate(cells[0]))
    table = Table(*columns, box=SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for row in cells[1:]:
        table.add_row(*row)
    # Wide, because a wrapped line is better than a figure cut short. Names are users' text, not markup.
    Console(width=1000, markup=False, emoji=False).print(table)


@contextmanager
def progress[Item](
    items: Iterable[Item], title: str, total: int | None, shown: bool = True
) -> Iterator[Iterable[Item]]:
    """The items, with a bar while they last if standard error is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    hidden = not (shown and console.is_terminal)
    # Lines printed meanwhile go above the bar, unless they are meant for a pipe.
    with Progress(
        *columns, console=console, transient=True, disable=hidden, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(title, total=total)

        def counted() -> Iterator[Item]:
            for item in items:
                yield item
                bar.advance(task)

        yield counted()
