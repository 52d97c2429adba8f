"""The `lighttrack` command. Each command imports what is heavy only when it runs."""

import signal

import typer

from lighttrack_plugin.cli import compare, demo, evaluate, track, train
from lighttrack_plugin.cli.console import interrupt, reporting_errors

app = typer.Typer(
    help="Multi-object tracking with learned re-identification. Start with `lighttrack demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, stream passwords included
)
app.command("demo")(reporting_errors(demo.demo))
app.command("track", no_args_is_help=True)(reporting_errors(track.track))
app.command("compare", no_args_is_help=True)(reporting_errors(compare.compare))
app.command("eval", no_args_is_help=True)(reporting_errors(evaluate.evaluate))
app.command("train", no_args_is_help=True)(reporting_errors(train.train))


def main() -> None:
    signal.signal(signal.SIGTERM, interrupt)  # service managers stop a run as Ctrl-C does
    app()
