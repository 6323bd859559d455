"""Set up .venv beside this file, and label the example or run the tests. Needs only Python 3.11 or later.

python3 run.py example
python3 run.py test [PYTEST OPTIONS]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "example": (".", ["multicue", "label", "examples/figures.csv"]),
    "test": (".[dev]", ["pytest"]),
}


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    package, command = TASKS[sys.argv[1]]
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    print("Installing multicue in .venv. The first time, this takes a minute or two.", file=sys.stderr)
    for step in (["pip", "install", "--quiet", "--editable", package], [*command, *sys.argv[2:]]):
        if code := subprocess.call([PYTHON, "-m", *step], cwd=ROOT):
            return code
    return 0


if __name__ == "__main__":
    sys.exit(main())
