"""`lighttrack demo`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from lighttrack_plugin.cli import flags
from lighttrack_plugin.cli.console import fail, print_json


def demo(
    out: Annotated[Path, Option(help="A new folder, demo, is made in here.")] = Path("runs"),
    show: Annotated[bool, Option("--show", help="Show the frames as they are tracked.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Generate a short scene with crossings and an occlusion, track it, and write an annotated video.

    \b
    lighttrack demo
    lighttrack compare runs/demo/scene
    """
    from lighttrack_plugin.cli.job import Job, run_job
    from lighttrack_plugin.evaluation.moments import id_changes
    from lighttrack_plugin.media.demo_scene import write_scene
    from lighttrack_plugin.media.mot_files import read_labels, read_tracks
    from lighttrack_plugin.media.results import TEXT, VIDEO, ResultFiles, new_folder

    files = ResultFiles(new_folder(out, "demo").absolute(), "scene")
    scene = new_folder(files.folder, files.stem)
    write_scene(scene)
    outcome = run_job(Job(files.stem, str(scene), files.folder, show=show), with_progress=True)
    if outcome.error:
        fail(outcome.error)
    labels, tracks = read_labels(scene / "gt" / "gt.txt"), read_tracks(files[TEXT])
    people, ids, switches = len(set(labels[:, 1])), len(set(tracks[:, 1])), len(list(id_changes(labels, tracks)))
    if as_json:
        print_json(
            {"people": people, "ids": ids, "switches": switches, "video": str(files[VIDEO]), "scene": str(scene)}
        )
    else:
        typer.echo(f"{people} people got {ids} ids, with {switches} identity switches. Watch {files[VIDEO]}")
