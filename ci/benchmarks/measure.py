"""Runs one job on perfrig and on each perf, and prints a line on it."""

import os
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

LEAST_AGREEMENT = 0.999
# A slow job's noise is small beside its time.
SECONDS_WORTH_REPEATING = 5


@dataclass
class Job:
    name: str
    arguments: str
    recording: Optional[Callable[[], Path]] = None
    compare: Optional[Callable] = None
    speedup: float = 1
    memory_share: Optional[float] = None
    piped: bool = False


@dataclass(order=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:7.3f} s {self.megabytes:5.0f} MB"


class Bench:
    def __init__(self, perfrig, perfs, scratch, runs, only):
        self.perfrig, self.perfs, self.scratch = perfrig, perfs, scratch
        self.runs, self.only = runs, only
        self.misses = 0

    def verdict(self, name, text, holds):
        self.misses += not holds
        print(f"  {'ok  ' if holds else 'MISS'} {name:28} {text}", flush=True)

    def chosen(self, jobs):
        return [job for job in jobs if self.only in job.name]

    @contextmanager
    def started(self, before, job, after=(), stdout=subprocess.DEVNULL):
        recording = job.recording and job.recording()
        feeder = subprocess.Popen(["cat", recording], stdout=subprocess.PIPE) if job.piped else None
        source = ["-i", "-" if job.piped else recording] if recording else []
        argv = [*before, *job.arguments.split(), *source, *after]
        with subprocess.Popen(argv, stdin=feeder.stdout if feeder else subprocess.DEVNULL,
                              stdout=stdout, stderr=subprocess.DEVNULL) as process:
            if feeder:
                feeder.stdout.close()
            yield process
        if feeder:
            feeder.wait()
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, list(map(str, argv)))

    def check(self, job, perf):
        """Mangled names are compared, since builds of perf differ in how they demangle."""
        with self.started([self.perfrig], job, ["--no-demangle"], subprocess.PIPE) as ours, \
                self.started([perf], job, ["--no-demangle"], subprocess.PIPE) as theirs:
            same, total = job.compare(ours.stdout, theirs.stdout)
        self.verdict(job.name, f"{same:,} of {total:,} agree ({same / max(total, 1):.3%}) with {perf}",
                     total > 0 and same >= LEAST_AGREEMENT * total)

    def cost(self, program, job):
        # A child of this process would inherit its peak memory, so GNU time takes the reading.
        reading = self.scratch / "peak"
        if job.recording:
            # Or the first program to read a kept input would pay for the disk.
            subprocess.run(["cat", job.recording()], stdout=subprocess.DEVNULL, check=True)
        start = time.perf_counter()
        with self.started(["time", "-f", "%M", "-o", reading, program], job):
            pass
        return Cost(time.perf_counter() - start, int(reading.read_text()) / 1024)

    def best_costs(self, pairs):
        """The programs take turns, so that a busy moment does not fall on one alone."""
        costs = [[self.cost(*pair)] for pair in pairs]
        for _ in range(self.runs - 1):
            for pair, so_far in zip(pairs, costs):
                if so_far[0].seconds < SECONDS_WORTH_REPEATING:
                    so_far.append(self.cost(*pair))
        return [min(each) for each in costs]

    def race(self, job):
        if job.compare:
            self.check(job, self.perfs[0])
        ours, *others = self.best_costs([(each, job) for each in [self.perfrig, *self.perfs]])
        theirs, perf = min(zip(others, self.perfs))
        speedup = theirs.seconds / ours.seconds
        share = ours.megabytes / min(other.megabytes for other in others)
        self.verdict(job.name,
                     f"{ours} | {os.path.basename(perf):10} {theirs} | {speedup:5.1f}x "
                     f"(needs {job.speedup}x), {share:.0%} of the memory",
                     speedup >= job.speedup and share <= (job.memory_share or share))
