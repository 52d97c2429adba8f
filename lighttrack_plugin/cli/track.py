"""`lighttrack track`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from lighttrack_plugin.cli import flags
from lighttrack_plugin.cli.console import INTERRUPTED, print_json


@flags.taking_inputs
def track(
    inputs: flags.Inputs,
    sources: Annotated[
        list[str], Argument(help="Videos, image folders, MOT folders, folders of those, camera numbers or URLs.")
    ],
    out: Annotated[Path, Option(help="The folder for the results.")] = Path("runs/track"),
    video: Annotated[bool, Option(help="Write the annotated video.")] = True,
    show: Annotated[bool, Option("--show", help="Show the frames as they are tracked; q stops.")] = False,
    fill_gaps: Annotated[
        bool, Option("--fill-gaps", help="Afterwards, interpolate gaps of up to a second in the text and CSV.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Track again, and replace earlier results.")] = False,
    jobs: Annotated[int, Option(min=1, help="Track this many sources at once.")] = 1,
    scheduler: Annotated[str | None, Option(help="Run on the Dask cluster at this address.")] = None,
    reconnect: Annotated[float, Option(min=0, help="Seconds to keep trying after a live source drops.")] = 300,
    as_json: flags.Json = False,
) -> None:
    """Track each source into MOT text, CSV and an annotated video. Finished sources are skipped.

    \b
    lighttrack track street.mp4 --detector yolo11n.pt --classes 0
    lighttrack track MOT17/train --jobs 4 --no-video
    lighttrack track 0 --detector yolox_nano.onnx --show
    """
    from lighttrack_plugin.cli import parallel
    from lighttrack_plugin.cli.job import Job
    from lighttrack_plugin.media.sources import is_remote, name_sources

    named = name_sources(sources)
    if inputs.detections and inputs.detections.is_file() and len(named) > 1:
        raise ValueError("one detections file cannot serve several sources; give a folder with a NAME.txt for each")
    how = inputs.numbers, inputs.frame_rate, fill_gaps, video, show, overwrite, reconnect
    work = [
        Job(name, source, out.absolute(), inputs.detector_settings, inputs.options, *how)
        for name, source in named.items()
    ]
    # A live source never ends, so it cannot keep another waiting.
    endless = sum(map(is_remote, named.values()))
    jobs = min(len(work), max(jobs, endless + 1))
    if scheduler:
        running = parallel.on_cluster(work, scheduler)
    else:
        running = parallel.in_processes(work, jobs) if jobs > 1 else parallel.in_turn(work)

    outcomes = []
    for outcome in running:
        outcomes.append(outcome)
        if outcome.error:
            saved = f" {outcome.frames} frames are kept in {outcome.files[0]}" if outcome.files else ""
            typer.echo(f"Error: {outcome.name}: {outcome.error}.{saved}", err=True)
        elif not as_json:
            state = "already finished, skipped" if outcome.status == "skipped" else f"{outcome.frames} frames"
            typer.echo(f"{outcome.name}: {state}: {', '.join(outcome.files[:-1])}")
    if as_json:
        print_json([asdict(outcome) for outcome in outcomes])
    if errors := {outcome.error for outcome in outcomes if outcome.error}:
        raise typer.Exit(130 if INTERRUPTED in errors else 1)
