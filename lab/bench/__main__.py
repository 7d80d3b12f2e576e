"""Runs one benchmark several times, and prints the median and the range of each figure.

In each round every contestant runs once, on new servers, and the order rotates from round to round.
Keep the machine otherwise idle.
"""

import argparse
import inspect
import json
import os
import statistics
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

from rig.processes import ROOT, command_output

from . import api, chart, comparisons, ledger, outbox, sizes, tracking, visits, whole_service
from .measure import ROUND_VARIABLE, Results

# Each benchmark takes the scale. Its docstring is its description in `--help`.
BENCHMARKS: dict[str, Callable[[float], Results]] = {
    "ingest": comparisons.ingest,
    "freshness": comparisons.freshness,
    "outbox": outbox.outbox,
    "distant": outbox.distant,
    "reads": api.reads,
    "tracking": tracking.tracking,
    "visits": visits.visits,
    "memory": whole_service.memory,
    "recount": ledger.recount,
    "growth": ledger.growth,
    "sizes": sizes.sizes,
}


def describe_benchmarks() -> str:
    paragraphs = []
    for name, benchmark in BENCHMARKS.items():
        description = inspect.getdoc(benchmark) or ""
        on_one_line = " ".join(description.split())
        paragraphs.append(textwrap.fill(f"{name:10} {on_one_line}", width=100, subsequent_indent=" " * 11))
    return "\n".join(paragraphs)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./x bench",
        description=__doc__,
        epilog=describe_benchmarks(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("benchmark", choices=BENCHMARKS, nargs="?", default="ingest")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of events and rows")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--one-round", action="store_true", help="run a single round and print its figures as JSON")
    parser.add_argument("--chart", type=Path, help="the SVG file in which ingest draws its chart")
    return parser.parse_args()


def run_round(options: argparse.Namespace, number: int) -> Results:
    """Each round is a process of its own, whose servers stop when it exits."""
    os.environ[ROUND_VARIABLE] = str(number)
    output = command_output(sys.executable, "-m", "bench", options.benchmark, "--scale", options.scale, "--one-round")
    results: Results = json.loads(output.splitlines()[-1])
    return results


def format_number(value: float) -> str:
    decimals = 0 if value >= 100 else 2
    return f"{value:,.{decimals}f}"


def print_medians(rounds: list[Results]) -> Results:
    medians: Results = {}
    for name, row in rounds[0].items():
        print(name)
        medians[name] = {}
        for unit in row:
            values = [results[name][unit] for results in rounds]
            median = statistics.median(values)
            medians[name][unit] = median
            print(f"{format_number(median):>12} {unit} ({format_number(min(values))} to {format_number(max(values))})")
    return medians


def main() -> None:
    options = parse_options()
    if options.one_round:
        print(json.dumps(BENCHMARKS[options.benchmark](options.scale)))
        return
    medians = print_medians([run_round(options, number) for number in range(options.rounds)])
    if options.chart and options.benchmark == "ingest":
        chart_file = ROOT / options.chart
        chart_file.write_text(chart.svg(medians))


if __name__ == "__main__":
    main()
