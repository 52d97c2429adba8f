"""The wheel holds the package, the hook and the weights, and nothing else. Usage: check_wheel.py WHEEL"""

import sys
from collections import Counter
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

REPO = Path(__file__).resolve().parents[1]
MAX_WEIGHT_SET_BYTES = 10_000_000


def files_under(folder: str) -> set[str]:
    files = (path for path in (REPO / folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(REPO).as_posix() for path in files}


sizes = {entry.filename: entry.file_size for entry in ZipFile(sys.argv[1]).infolist()}
weights = {f"lighttrack_plugin/{name}" for name in files_under("weights")}
expected = files_under("lighttrack_plugin") | weights | {"lighttrack_plugin.pth"}
found = {name for name in sizes if ".dist-info/" not in name}
assert found == expected, f"missing: {sorted(expected - found)}; unexpected: {sorted(found - expected)}"
assert any(name.endswith("/LICENSE") for name in sizes), "the licence is missing"
assert any(name.endswith(".safetensors") for name in weights), "the weights are missing"

set_sizes: Counter[str] = Counter()
for name in weights:
    set_sizes[str(PurePosixPath(name).parent)] += sizes[name]
assert max(set_sizes.values()) <= MAX_WEIGHT_SET_BYTES, f"a set of weights is too large: {set_sizes}"
print(f"{len(found)} files, {Path(sys.argv[1]).stat().st_size / 1e6:.1f} MB")
