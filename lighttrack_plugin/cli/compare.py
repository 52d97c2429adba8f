"""`lighttrack compare`."""

import json
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from lighttrack_plugin.cli import flags
from lighttrack_plugin.cli.console import INTERRUPTED, describe, fail, print_json, print_table, progress


@flags.taking_inputs
def compare(
    inputs: flags.Inputs,
    source: Annotated[str, Argument(help="A video, an image folder, a MOT folder or a detections file.")],
    trackers: Annotated[
        str, Option(help="Names such as lighttrack, botsort, ul:tracktrack, bm:botsort+reid, lighttrack+preset=paper.")
    ] = "lighttrack,bytetrack,botsort",
    labels: Annotated[Path | None, Option(help="A MOT labels file. A MOT folder's gt/gt.txt is found.")] = None,
    reid: Annotated[Path | None, Option(help="For peers with +reid: OSNet x0.25 as safetensors, or ONNX.")] = None,
    out: Annotated[Path, Option(help="Each run gets a new folder in here.")] = Path("runs/compare"),
    video: Annotated[bool, Option(help="Write the side-by-side video.")] = True,
    mot20: flags.Mot20 = False,
    as_json: flags.Json = False,
) -> None:
    """Detect once, feed every tracker the same boxes, and write a table, a video and an HTML report.

    \b
    lighttrack compare street.mp4 --detector yolo11n.pt --classes 0
    lighttrack compare MOT17-09 --trackers lighttrack,ul:tracktrack,bm:botsort
    """
    from lighttrack_plugin.evaluation.comparison import Comparison
    from lighttrack_plugin.evaluation.report import table_cells, write_report
    from lighttrack_plugin.evaluation.trackers import Lineup
    from lighttrack_plugin.media.results import new_folder
    from lighttrack_plugin.media.sources import name_sources, open_source

    (name, text), *others = name_sources([source]).items()
    if others:
        raise ValueError(f"{source} holds {len(others) + 1} sources; compare takes one, such as {text}")
    opened = open_source(text, inputs.numbers, inputs.frame_rate)
    lineup = Lineup(inputs.options, {"reid": reid} if reid else {})
    names = trackers.replace(",", " ").split()
    comparison = Comparison(name, opened, inputs.detector_settings, lineup, names, labels, mot20)

    # Whatever cuts a step short, the frames tracked so far are still reported.
    error = None
    try:
        with progress(comparison.detected_frames(), "tracking", opened.expected_frames) as detected:
            comparison.race.feed(detected)
    except (Exception, KeyboardInterrupt) as cause:
        error = describe(cause)
    if not (count := len(comparison.race.numbers)):
        fail(error or "there are no frames")
    folder = new_folder(out, name)
    comparison.write_boxes(folder)
    summary = comparison.summary()
    summary["folder"] = str(folder)
    if not as_json:
        print_table(table_cells(summary["trackers"], "Tracker"))
    if opened.read and error != INTERRUPTED:
        try:
            with progress(islice(opened.frames(), count), "drawing", count) as again:
                comparison.illustrate(again, folder / "side-by-side.mp4" if video else None)
        except (Exception, KeyboardInterrupt) as cause:
            error = error or describe(cause)
    summary["error"] = error
    (folder / "summary.json").write_text(json.dumps(summary, indent=2), encoding="utf-8")
    write_report(folder / "report.html", summary, comparison.moments, comparison.pictures)

    if as_json:
        print_json(summary)
    else:
        caveat = "" if summary["labelled"] else "Without labels this says nothing about accuracy.\n"
        typer.echo(f"\n{caveat}Report on {count} frames: {folder / 'report.html'}")
    if error:
        fail(error)
