"""Write OSNet x0.25, the peers' ReID model, as ONNX: the encoder's teacher and the peers' best case.

python benchmarks/export_osnet.py ../shared/models/osnet_x0_25_msmt17.safetensors runs/osnet.onnx
"""

import sys
from pathlib import Path

import torch

from lighttrack_plugin.evaluation.reid import load_osnet

if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    target.parent.mkdir(parents=True, exist_ok=True)
    network = load_osnet(source).model.eval()
    example = (torch.zeros(2, 3, 256, 128),)
    torch.onnx.export(network, example, target, dynamic_shapes=({0: "batch"},), external_data=False, verbose=False)
