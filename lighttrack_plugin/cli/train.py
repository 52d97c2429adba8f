"""`lighttrack train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from lighttrack_plugin.cli import flags
from lighttrack_plugin.cli.console import print_json, print_table
from lighttrack_plugin.training.plan import Plan


def train(
    sequences: Annotated[
        list[Path] | None, Argument(exists=True, help="MOT folders with gt/gt.txt, or folders of them.")
    ] = None,
    out: Annotated[Path, Option(help="The folder for the weights.")] = Path("runs/weights"),
    start: Annotated[Path | None, Option(exists=True, help="Weights to start from, in place of the shipped.")] = None,
    preset: Annotated[str, Option(help="`paper` trains the published model by the published recipe.")] = Plan.preset,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Start what is trained anew: the encoder from ImageNet, a download.")
    ] = False,
    encoder_steps: Annotated[int, Option(min=0, help="Batches for the encoder. 0 keeps it.")] = Plan.encoder_steps,
    scorer_steps: Annotated[
        int, Option(min=0, help="Batches in the scorer's last round. 0 keeps it.")
    ] = Plan.scorer_steps,
    clips: Annotated[int, Option(min=1, help="Clips tracked for the scorer's last round.")] = Plan.clips,
    rounds: Annotated[int, Option(min=1, max=20, help="Of tracking, then learning from it.")] = Plan.rounds,
    detector: Annotated[
        list[Path] | None, Option(exists=True, help="Also learn from this YOLO or YOLOX model's boxes.")
    ] = None,
    identities: Annotated[
        list[Path] | None, Option(exists=True, file_okay=False, help="A folder of crops named <id>_<anything>.jpg.")
    ] = None,
    teacher: Annotated[
        Path | None, Option(exists=True, help="An ONNX ReID model to distil. The sequences' ids are then not learned.")
    ] = None,
    validation_share: Annotated[
        float, Option(min=0, max=0.9, help="Of each sequence's frames, at its end.")
    ] = Plan.validation_share,
    first_half: Annotated[
        list[Path] | None, Option(exists=True, help="Folders of which only frames 1 to N//2+1 may be used.")
    ] = None,
    seed: Annotated[int, Option(min=0)] = Plan.seed,
    device: Annotated[str, Option(help="cpu, cuda or mps.")] = Plan.device,
    jobs: Annotated[int, Option(min=1, help="Processes that track the scorer's clips.")] = Plan.jobs,
    cache: Annotated[Path, Option(help="The folder for the frame cache and checkpoints.")] = Path("runs/cache"),
    overwrite: Annotated[bool, Option("--overwrite", help="Replace weights that are in --out.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Fine-tune the shipped weights on your own labelled video. Run it again to resume after an interruption.

    \b
    lighttrack train my-sequences --out runs/weights
    lighttrack train my-sequences --detector yolo11n.pt --encoder-steps 2000
    """
    from lighttrack_plugin.core.config import Config
    from lighttrack_plugin.evaluation.report import table_cells
    from lighttrack_plugin.models.weights import TENSORS
    from lighttrack_plugin.training import pipeline

    Config.from_options({"preset": preset})
    if (out / TENSORS).exists() and not overwrite:
        raise ValueError(f"{out} already holds weights; choose another --out, or add --overwrite")
    out.mkdir(parents=True, exist_ok=True)
    plan = Plan(
        sequences=tuple(sequences or ()),
        preset=preset,
        start=start,
        from_scratch=from_scratch,
        first_halves=tuple(first_half or ()),
        validation_share=validation_share,
        encoder_steps=encoder_steps,
        scorer_steps=scorer_steps,
        clips=clips,
        rounds=rounds,
        identities=tuple(identities or ()),
        teacher=teacher,
        detectors=tuple(detector or ()),
        seed=seed,
        device=device,
        jobs=jobs,
    )
    report = pipeline.train(plan, out, cache)
    if as_json:
        print_json({"weights": str(out), **report})
        return
    if scores := {moment: report[moment] for moment in ("before", "after") if report.get(moment)}:
        print_table(table_cells(scores, "Validation"))
    if "validation_loss" in report:
        echo(f"Loss on the validation pairs: {report['validation_loss']:.3f}")
    echo(f"Wrote {out}. Use it with the option weights={out}")
