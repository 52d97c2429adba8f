"""Importing what an extra installs."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """The module, or an error that says how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module.partition(".")[0]:
            raise
        advice = f'{error.name} is not installed. In the LightTrack folder, run: pip install ".[{extra}]"'
        raise ModuleNotFoundError(advice, name=error.name) from None
