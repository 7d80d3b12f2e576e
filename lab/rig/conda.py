"""Installs programs from conda-forge into the cache, unless that was done before."""

import asyncio
import os
from pathlib import Path

import rattler


def _cache_folder() -> Path:
    if "PIN_CACHE" in os.environ:
        return Path(os.environ["PIN_CACHE"])
    # PostgreSQL refuses to run as root, and no other user can read root's home.
    if os.geteuid() == 0:
        return Path("/var/cache/pin-engagement")
    return Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pin-engagement"


def install(name: str, packages: list[str]) -> Path:
    """Returns the folder of the programs."""
    prefix = _cache_folder() / name

    async def download() -> None:
        solution = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(solution, target_prefix=prefix, show_progress=False)

    if not (prefix / "complete").exists():
        asyncio.run(download())
        (prefix / "complete").touch()
    return prefix / "bin"
