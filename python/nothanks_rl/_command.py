"""Finds the `nothanks` command."""

import os
import shutil
from pathlib import Path

from ._errors import BridgeError

_SCRIPT = Path("dist", "cli", "main.js")


def _find_script() -> Path | None:
    if named := os.environ.get("NOTHANKS_CLI"):
        if not Path(named).is_file():
            raise BridgeError(f"NOTHANKS_CLI is {named!r}, expected the path of nothanks-rl's {_SCRIPT}")
        return Path(named)
    # The npm package that this one lies in, then those that Node would find from here, then a clone.
    folders = [Path.cwd(), *Path.cwd().parents]
    packages = [
        Path(__file__).resolve().parent.parent.parent,
        *(folder / "node_modules" / "nothanks-rl" for folder in folders),
        Path.cwd(),
    ]
    for package in packages:
        if (package / _SCRIPT).is_file() and (package / "python" / "nothanks_rl").is_dir():
            return package / _SCRIPT
    return None


def find_command() -> list[str]:
    """The words that start `nothanks`."""
    node = shutil.which("node")
    if node is None:
        raise BridgeError("Node is not on the PATH: install Node 20.19 or later")
    if script := _find_script():
        return [node, str(script)]
    if installed := shutil.which("nothanks"):
        return [installed]
    raise BridgeError(
        "cannot find the nothanks command: install the npm package nothanks-rl, "
        f"or build a clone and set NOTHANKS_CLI to its {_SCRIPT}"
    )
