"""The recordings that the jobs read. Each is made when it is first asked for, unless it is kept."""

import re
import subprocess
from pathlib import Path

import synthetic

WORKLOADS = Path(__file__).parent / "workloads"


def run(*argv, **options):
    return subprocess.run(list(map(str, argv)), check=True, **options)


class Inputs:
    def __init__(self, folder, perf, given, recorder):
        self.folder, self.perf, self.given, self.recorder = folder, perf, given, recorder

    def made(self, words, make):
        """The file named for the words. An interrupted `make` leaves nothing under that name."""
        name = " ".join(Path(str(word)).name for word in words)
        path = self.folder / re.sub(r"[^\w.]+", "-", name).strip("-")
        if not path.exists():
            unfinished = self.folder / "unfinished"
            unfinished.unlink(missing_ok=True)
            make(unfinished)
            unfinished.rename(path)
        return path

    def standard(self, name):
        """flat, fp or dwarf: a million or more samples of a compiler and many short processes."""
        if self.recorder and not self.given:
            self.given = self.made(["given"], lambda path: run(self.recorder, path))
        if self.given:
            return self.given / f"{name}.data"
        options = {"flat": "-c 20000", "fp": "-c 20000 -g", "dwarf": "-F 999 --call-graph dwarf"}
        return self.record(f"-e cpu-clock {options[name]}", *self.mixed_work(6))

    def mixed_work(self, rounds):
        return ("sh", WORKLOADS / "mixed.sh", rounds, WORKLOADS / "templates.cpp")

    def built(self, source, flags):
        return self.made([Path(source).stem, flags],
                         lambda path: run("g++", *flags.split(), WORKLOADS / source, "-o", path))

    def record(self, options, *workload, piped=False):
        command = [self.perf, "record", "-q", "-N", *options.split(), "-o"]

        def make(path):
            if not piped:
                return run(*command, path, "--", *workload)
            with open(path, "wb") as out:
                return run(*command, "-", "--", *workload, stdout=out)
        return self.made([options, *workload, "pipe.data" if piped else "file.data"], make)

    def synthetic(self, samples, cpus):
        program = self.built("templates.cpp", "-O2 -g")
        return self.made([samples, "samples", cpus, "cpus.data"],
                         lambda path: synthetic.write(path, program, samples, cpus))
