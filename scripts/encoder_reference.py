"""Store what transformers makes of a test pattern, for the test of the encoder's graph. Needs the `peers` extra.

python scripts/encoder_reference.py
"""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel

from multicue.cues.dinov2.graph import PATCH_LAYER
from multicue.cues.dinov2.tokens import SIDE
from multicue.cues.dinov2.weights import REPOSITORY, REVISION

ROOT = Path(__file__).parents[1]
TOKENS = [0, 1, 16, 120, 256]
"""The class token, and patches from corners and the middle."""

if __name__ == "__main__":
    image = Image.open(ROOT / "examples" / "images" / "cells-and-lines.jpg").resize((SIDE, SIDE))
    levels = (np.asarray(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    model = AutoModel.from_pretrained(REPOSITORY, revision=REVISION).requires_grad_(False)
    output = model(torch.tensor(levels, dtype=torch.float32).permute(2, 0, 1)[None], output_hidden_states=True)
    tokens = torch.cat([output.pooler_output, model.layernorm(output.hidden_states[PATCH_LAYER])[0, 1:]])
    np.savez_compressed(ROOT / "tests" / "cues" / "transformers.npz", image=image, rows=TOKENS, tokens=tokens[TOKENS])
