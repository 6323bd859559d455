"""The script that multicue replaces, less its linear model: decode images, and embed them with transformers.

python benchmarks/peer_embedding.py IMAGE_OR_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel

BATCH = 16
MEAN, SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def pixel_values(images: list[Image.Image]) -> torch.Tensor:
    levels = np.array([image.convert("RGB").resize((224, 224), Image.Resampling.BICUBIC) for image in images])
    return torch.from_numpy((levels / np.float32(255) - MEAN) / SPREAD).permute(0, 3, 1, 2)


def encoder() -> torch.nn.Module:
    return AutoModel.from_pretrained("facebook/dinov2-small").eval().requires_grad_(False)


if __name__ == "__main__":
    path, model = Path(sys.argv[1]), encoder()
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    batches = ([Image.open(file) for file in files[start : start + BATCH]] for start in range(0, len(files), BATCH))
    with torch.inference_mode():
        print(torch.cat([model(pixel_values(batch)).pooler_output for batch in batches]).shape)
