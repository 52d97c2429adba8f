"""Importing what an extra installs."""

import sys
from importlib import import_module
from types import ModuleType

# The newest Python that each could be installed on at this release.
_NEWEST_PYTHON = {"boxmot": (3, 13), "onnxruntime": (3, 14)}


def require(module: str, extra: str) -> ModuleType:
    """The module, or an error that says how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module.partition(".")[0]:
            raise
        advice = f'{error.name} is not installed. In the LightTrack folder, run: pip install ".[{extra}]"'
        if sys.version_info[:2] > (newest := _NEWEST_PYTHON.get(error.name, sys.version_info[:2])):
            advice += f". If pip finds no release of it for this Python, use Python 3.{newest[1]}"
        raise ModuleNotFoundError(advice, name=error.name) from None
