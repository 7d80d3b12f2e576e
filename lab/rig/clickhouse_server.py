"""Runs a ClickHouse on the loopback address. Without arguments, it only installs it.

    python -m rig.clickhouse_server PORT FOLDER

`PIN_TEST_CLICKHOUSE` chooses the version. 24.8, the default, and 25.5 are whole servers, which their makers ship inside
older releases of the package chdb. The files in `FOLDER/config.d` add to their configuration. `newest` is only an
engine, and `clickhouse_engine.py` says what is real in it.
"""

import ctypes
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = {"24.8": "chdb==3.3.0", "25.5": "chdb==3.6.0"}
# The name that C++ gives to the server's `main`.
ENTRY_POINT = "_Z25mainEntryClickHouseServeriPPc"


def install(version: str) -> Path:
    """Returns the library that holds the server."""
    folder = Path(sys.prefix) / f"clickhouse-{version}"
    if not (folder / "complete").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade"]
        subprocess.run([*pip, "--target", str(folder), PACKAGES[version]], check=True)
        (folder / "complete").touch()
    [library] = folder.glob("chdb/_chdb*.so")
    return library


def serve(library: Path, port: str, folder: Path) -> int:
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("clickhouse.xml"), folder / "config.xml")
    os.chdir(folder)
    # A watchdog would be a second process, which outlives a kill of this one.
    os.environ.update(CLICKHOUSE_WATCHDOG_ENABLE="0", CLICKHOUSE_PORT=port, CLICKHOUSE_DATA=f"{folder}/data/")
    arguments = (ctypes.c_char_p * 3)(b"clickhouse-server", b"--config-file=config.xml", None)
    return int(ctypes.CDLL(str(library))[ENTRY_POINT](2, arguments))


def main() -> None:
    version = os.environ.get("PIN_TEST_CLICKHOUSE", "24.8")
    has_arguments = len(sys.argv) > 1
    if version != "newest":
        library = install(version)
        if has_arguments:
            sys.exit(serve(library, sys.argv[1], Path(sys.argv[2])))
    elif has_arguments:
        runpy.run_module("rig.clickhouse_engine")


if __name__ == "__main__":
    main()
