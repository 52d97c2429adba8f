"""Importing a host for our own commands, so that it stays off the network and runs no code from files."""

import os
import sys
from contextlib import redirect_stdout
from types import ModuleType

from lighttrack_plugin.extras import require


def require_offline(module: str, extra: str) -> ModuleType:
    """As `require`. The hosts read these switches on import; a user who has set one keeps that choice."""
    switches = {
        "YOLO_OFFLINE": "true",  # analytics, crash reports and update checks
        "YOLO_AUTOINSTALL": "false",
        "ULTRALYTICS_SAFE_LOAD": "true",  # a .pt file is a pickle
        "ORT_DISABLE_TELEMETRY": "1",
    }
    for name, value in switches.items():
        os.environ.setdefault(name, value)
    # `import openvino` reports itself to Intel unless this package is missing.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    with redirect_stdout(sys.stderr):  # ultralytics logs for good to the stream it finds, and --json needs stdout
        return require(module, extra)
