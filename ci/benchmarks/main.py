"""Checks that perfrig's script and report agree with perf's, then measures them side by side."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import parts
from inputs import Inputs
from measure import Bench

PARTS = {"agreement": parts.agreement, "targets": parts.targets, "scaling": parts.scaling,
         "sweep": parts.sweep, "commands": parts.commands}


def parse_arguments():
    parser = argparse.ArgumentParser("ci/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"of: {', '.join(PARTS)} (default: the first three)")
    parser.add_argument("--perfrig", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--perf", action="append", metavar="PATH",
                        help="may be repeated; the first records, and the fastest counts")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--inputs", type=Path, metavar="DIR",
                        help="has flat.data, fp.data and dwarf.data, recorded on this host")
    source.add_argument("--recorder", metavar="PROGRAM",
                        help="writes those three into the folder that it is given")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="make the inputs here, and use those that an earlier run left")
    parser.add_argument("--runs", type=int, default=3, help="the best of this many counts")
    parser.add_argument("--only", default="", metavar="TEXT", help="the jobs whose name has this")
    arguments = parser.parse_args()
    for part in set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part '{part}'")
    return arguments


def main():
    arguments = parse_arguments()
    perfs = arguments.perf or ["perf"]
    with tempfile.TemporaryDirectory(prefix="perfrig-bench-") as scratch:
        # No program finds a config, a build-id cache or a debuginfod server.
        os.environ.update(HOME=scratch, LC_ALL="C", PERF_CONFIG="/dev/null", DEBUGINFOD_URLS="")
        bench = Bench(arguments.perfrig, perfs, Path(scratch), arguments.runs, arguments.only)
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        inputs = Inputs(folder, perfs[0], arguments.inputs, arguments.recorder)
        for name in arguments.parts or ["agreement", "targets", "scaling"]:
            print(f"\n{name}", flush=True)
            PARTS[name](bench, inputs)
    print(f"\n{bench.misses} missed" if bench.misses else "\nall hold")
    return 1 if bench.misses else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"ci/bench: {error}", file=sys.stderr)
        sys.exit(2)
