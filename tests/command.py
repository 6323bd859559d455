"""Running the command as a user does."""

import json
import subprocess
import sys

MULTICUE = (sys.executable, "-m", "multicue")


def run(*arguments, code=0, **options):
    result = subprocess.run([*MULTICUE, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert result.returncode == code, result.stderr
    assert "Traceback" not in result.stderr
    return result


def records(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "-o", "-", **options).stdout.splitlines()]
