"""Installs PostgreSQL 18 from conda-forge, unless that was done before, and prints the folder of its programs.

Some tests need a version with `transaction_timeout`, which Debian 12 and Ubuntu 24.04 do not have.
"""

import asyncio
import os
from pathlib import Path

import rattler


def cache_folder() -> Path:
    if "PIN_CACHE" in os.environ:
        return Path(os.environ["PIN_CACHE"])
    # PostgreSQL refuses to run as root, and no other user can read root's home.
    if os.geteuid() == 0:
        return Path("/var/cache/pin-engagement")
    return Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pin-engagement"


async def install(prefix: Path) -> None:
    platform = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["postgresql=18"], virtual_packages=platform)
    await rattler.install(packages, target_prefix=prefix, show_progress=False)


def main() -> None:
    prefix = cache_folder() / "postgres-18"
    if not (prefix / "complete").exists():
        asyncio.run(install(prefix))
        (prefix / "complete").touch()
    print(prefix / "bin")


if __name__ == "__main__":
    main()
