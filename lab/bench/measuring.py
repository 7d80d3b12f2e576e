"""What the benchmarks share."""

import re
import signal
import time
from collections.abc import Callable, Iterator

from rig.postgres import BIN
from rig.processes import Process, folder, output, until

# For each row of the result, its figures by unit.
Figures = dict[str, dict[str, float]]
OURS = "pin-engagement"
SECONDS = 10


def paced(count: int, per_second: int) -> Iterator[int]:
    start = time.monotonic()
    for index in range(count):
        time.sleep(max(0, start + index / per_second - time.monotonic()))
        yield index


def percentiles(milliseconds: list[float]) -> dict[str, float]:
    ordered = sorted(milliseconds)
    return {"p50 ms": ordered[len(ordered) // 2], "p99 ms": ordered[len(ordered) * 99 // 100]}


def timed(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def drain(process: Process, done: Callable[[], int], total: int) -> dict[str, float]:
    """Times a backlog from the first result, so that start-up does not count. Then stops the process."""

    def progress() -> int:
        process.assert_running()
        return done()

    head = until("the first result", progress, every=0.05)
    seconds = timed(lambda: until("the last result", lambda: progress() >= total, 3600, max(0.25, total / 1e7)))
    figures = {"events/s": (total - head) / seconds, "MB": process.peak_megabytes()}
    process.stop(signal.SIGTERM)
    return figures


def pgbench(database: str, script: str, clients: int) -> float:
    """Transactions a second, with prepared statements as the service has them."""
    (file := folder() / "script.sql").write_text(script)
    report = output(BIN / "pgbench", "-n", "-M", "prepared", "-c", clients, "-T", SECONDS, "-f", file, database)
    return float(re.findall(r"tps = ([\d.]+)", report)[0])


def wrk(api: str, method: str, paths: list[str], bearer: str, clients: int) -> float:
    """Requests a second, over the paths in turn. Every one must succeed."""
    (file := folder() / "script.lua").write_text(f"""
        local paths, requests, turn = {{"{'", "'.join(paths)}"}}, {{}}, 0
        function init()
            for index, path in ipairs(paths) do
                requests[index] = wrk.format("{method}", path, {{Authorization = "Bearer {bearer}"}})
            end
        end
        function request() turn = turn % #requests + 1; return requests[turn] end""")
    report = output("wrk", "-t", 1, "-c", clients, "-d", SECONDS, "-s", file, api)
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])
