"""The recordings that the jobs read. Each is made when it is first asked for."""

import subprocess
from functools import cache
from pathlib import Path

import synthetic

WORKLOADS = Path(__file__).parent / "workloads"


def run(*argv, **options):
    return subprocess.run(list(map(str, argv)), check=True, **options)


class Inputs:
    def __init__(self, scratch, perf, given, recorder):
        self.scratch, self.perf, self.given, self.recorder = scratch, perf, given, recorder

    def standard(self, name):
        """flat, fp or dwarf: a million or more samples of a compiler and many short processes."""
        if self.recorder and not self.given:
            self.given = self.scratch / "given"
            run(self.recorder, self.given)
        if self.given:
            return self.given / f"{name}.data"
        options = {"flat": "-c 20000", "fp": "-c 20000 -g", "dwarf": "-F 999 --call-graph dwarf"}
        return self.record(f"-e cpu-clock {options[name]}", *self.mixed_work(6))

    def mixed_work(self, rounds):
        return ("sh", WORKLOADS / "mixed.sh", rounds, WORKLOADS / "templates.cpp")

    @cache
    def built(self, source, flags="-O2"):
        program = self.scratch / Path(source).stem
        run("g++", *flags.split(), WORKLOADS / source, "-o", program)
        return program

    @cache
    def record(self, options, *workload, piped=False):
        path = self.scratch / f"{abs(hash((options, workload, piped)))}.data"
        command = [self.perf, "record", "-q", "-N", *options.split(), "-o"]
        if piped:
            with open(path, "wb") as out:
                run(*command, "-", "--", *workload, stdout=out)
        else:
            run(*command, path, "--", *workload)
        return path

    @cache
    def synthetic(self, samples, cpus):
        path = self.scratch / f"synthetic-{samples}-{cpus}.data"
        synthetic.write(path, self.built("templates.cpp", "-O2 -g"), samples, cpus)
        return path
