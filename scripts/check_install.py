"""Install multicue into a new environment outside the checkout, and label an image, a PDF and a DICOM file.

python scripts/check_install.py [--git]

It installs a wheel built from the checkout or, with --git, the last commit by its git URL. The command then runs
with an empty cache, but for the weights, as a user who cannot write to the install folder.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import numpy as np

from multicue.cues.dinov2.weights import weights_file

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))
from dicom_files import LOSSLESS_SYNTAXES, write_radiograph  # noqa: E402
from drawings import draw  # noqa: E402
from paper_files import simple_pdf  # noqa: E402

WITHOUT_PRIVILEGES = ["setpriv", "--bounding-set=-dac_override,-fowner", "--inh-caps=-all"]
"""Makes root heed file modes, as any other user does."""


def install(folder: Path) -> Path:
    """The folder of the new environment's commands."""
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if "--git" in sys.argv:
        package = f"git+{ROOT.as_uri()}"
    else:
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        [package] = map(str, folder.glob("*.whl"))
    venv.create(folder / "env", with_pip=True)
    commands = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([commands / "python", *pip[1:], "install", "--no-compile", package], check=True)
    return commands


def set_folder_modes(root: Path, mode: int) -> None:
    for folder, _, _ in os.walk(root):
        Path(folder).chmod(mode)


def label(commands: Path, home: Path) -> list[dict[str, object]]:
    (home / "weights").mkdir(parents=True)
    shutil.copy(weights_file(), home / "weights")
    greys = np.asarray(draw("rings", 0).convert("L"))
    inputs = [
        shutil.copy(ROOT / "examples" / "images" / "blot.jpg", home),
        simple_pdf(home / "paper.pdf"),
        *(write_radiograph(home / name, greys, syntax=syntax) for name, syntax in LOSSLESS_SYNTAXES.items()),
    ]
    user = WITHOUT_PRIVILEGES if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [*user, commands / "multicue", "label", *inputs, "-o", "-"]
    output = subprocess.check_output(command, cwd=home, env=os.environ | {"MULTICUE_CACHE": str(home)})
    return [json.loads(line) for line in output.splitlines()]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        commands = install(Path(name))
        set_folder_modes(commands.parent, 0o555)
        try:
            records = label(commands, Path(name, "home"))
        finally:
            set_folder_modes(commands.parent, 0o755)
        if written := list(commands.parent.rglob("multicue/**/__pycache__")):
            sys.exit(f"The install folder was writable after all: {written[0]}")
    models = [str(record["model"]).partition("@")[0] for record in records]
    if models != ["figures"] * 2 + ["radiology"] * len(LOSSLESS_SYNTAXES) or records[0]["label"] != "gel":
        sys.exit(f"The installed command gave unexpected records: {records}")
    print(f"The installed command labelled {len(records)} inputs.")
