"""What ci/bench checks and measures."""

from functools import partial

from agreement import of_frames, of_lines
from measure import Job

SCRIPT = "script --no-inline"
REPORT = "report --stdio --no-inline"
FLAT = f"{REPORT} --no-children -g none --sort comm,dso,sym"
CHILDREN = f"{REPORT} --children -g none --sort comm,dso,sym"
CLOCK = "-e cpu-clock -F 4999"
# A job with no fixed cost takes exactly ten times as long, give or take this.
NOISE = 1.1


def recorded(inputs, options, rounds=1, piped=False):
    return lambda: inputs.record(options, *inputs.mixed_work(rounds), piped=piped)


def of_program(inputs, options, source, flags, *arguments):
    return lambda: inputs.record(options, inputs.built(source, flags), *arguments)


def unwound(inputs):
    return of_program(inputs, f"{CLOCK} --call-graph dwarf", "templates.cpp", "-O2 -g")


def agreement(bench, inputs):
    stacks = recorded(inputs, f"{CLOCK} -g")
    jobs = [
        Job("flat", SCRIPT, recorded(inputs, CLOCK), of_frames),
        Job("-g", SCRIPT, stacks, of_frames),
        Job("--call-graph dwarf", SCRIPT, unwound(inputs), of_frames),
        Job("-z", SCRIPT, recorded(inputs, f"{CLOCK} -g -z"), of_frames),
        Job("pipe", SCRIPT + " -F comm,tid,ip,sym,symoff,dso",
            recorded(inputs, f"{CLOCK} -g", piped=True), of_frames, piped=True),
        Job("tracepoint", SCRIPT, recorded(inputs, "-e kmem:kmalloc -g"), of_frames),
        Job("report", REPORT, stacks, of_lines),
        Job("report --no-children", f"{REPORT} --no-children -g graph,0.1", stacks, of_lines),
        Job("report -g folded", f"{REPORT} --no-children -s comm -g folded,0,caller,count", stacks,
            of_lines),
    ]
    for job in bench.chosen(jobs):
        for perf in bench.perfs:
            bench.check(job, perf)


def targets(bench, inputs):
    flat, stacks, dwarf = (partial(inputs.standard, name) for name in ("flat", "fp", "dwarf"))
    tiny = of_program(inputs, "-e cpu-clock -F 999 -g", "templates.cpp", "-O2 -g", "5")
    jobs = [
        Job("report", FLAT, flat, of_lines, 10, 0.5),
        Job("report --children", CHILDREN, stacks, of_lines, 25, 0.5),
        Job("script", SCRIPT, stacks, of_frames, 8, 0.5),
        Job("script, DWARF", SCRIPT, dwarf, partial(of_frames, perf_loses_frames=True), 3, 0.5),
        Job("script, 100 samples", SCRIPT, tiny, of_frames),
        Job("report, 100 samples", REPORT, tiny, of_lines),
    ]
    for job in bench.chosen(jobs):
        bench.race(job)


def scaling(bench, inputs):
    for name, arguments in [("report", FLAT), ("report --children", CHILDREN),
                            ("report, graphs", REPORT), ("script", SCRIPT)]:
        jobs = bench.chosen([Job(name, arguments, partial(inputs.synthetic, samples, 4))
                             for samples in (1 << 19, 10 << 19)])
        if not jobs:
            continue
        small, large = bench.best_costs([(bench.perfrig, job) for job in jobs])
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        bench.verdict(name, f"{small} | ten times the samples {large} | {time:.1f}x the time, "
                      f"{memory:.2f}x the memory", time <= 10 * NOISE and memory <= 1.25)


def sweep(bench, inputs):
    def stress(options, *arguments):
        return of_program(inputs, options, "stress.cpp", "-O1 -fno-omit-frame-pointer", *arguments)

    recordings = {
        "100,000 maps": stress(f"{CLOCK} -g", "maps", "100000"),
        "10,000 processes": stress(f"{CLOCK} -g", "processes", "10000"),
        "256 CPUs": partial(inputs.synthetic, 300_000, 256),
        "deep stacks": stress("-e cpu-clock -F 19999 -g", "depth", "120"),
        "zstd": recorded(inputs, "-e cpu-clock -c 50000 -g -z"),
        "tracepoints": recorded(inputs, "-e kmem:kmalloc -e kmem:kfree -e sched:sched_switch"),
    }
    jobs = [Job(f"{name}: {command.split()[0]}", command, recording)
            for name, recording in recordings.items() for command in (SCRIPT, REPORT)]
    piped = recorded(inputs, "-e cpu-clock -c 50000 -g", piped=True)
    huge = partial(inputs.synthetic, 17_000_000, 4)
    jobs += [
        Job("pipe: script", SCRIPT, piped, piped=True),
        Job("pipe: report", REPORT, piped, piped=True),
        Job("inlines: script", "script", unwound(inputs)),
        Job("inlines: script, srcline", "script -F +srcline", unwound(inputs)),
        Job("inlines: report", "report --stdio", unwound(inputs)),
        Job("inlines: report, srcline", "report --stdio --no-children -g none -s srcline",
            unwound(inputs)),
        Job("2 GB: report", FLAT, huge),
        Job("2 GB: script", f"{SCRIPT} -G", huge),
        Job("call graphs: report", REPORT, partial(inputs.standard, "fp")),
    ]
    for job in bench.chosen(jobs):
        bench.race(job)


def commands(bench, inputs):
    record = f"record -N -e cpu-clock -o {bench.scratch / 'brief.data'}"
    stacks = partial(inputs.standard, "fp")
    jobs = [
        Job("stat", "stat -- true"),
        Job("stat -r 100", "stat -r 100 -- true"),
        Job("stat -a", "stat -a -- true"),
        Job("record", f"{record} -- true"),
        Job("record -a", f"{record} -a -- true"),
        Job("report --header-only", "report --header-only", stacks),
        Job("report --stats", "report --stats", stacks),
    ]
    for job in bench.chosen(jobs):
        bench.race(job)
