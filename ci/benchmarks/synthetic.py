"""Writes recordings of machines and lengths that cannot be recorded on demand."""

import random
import struct
from array import array

IP, TID, TIME, CALLCHAIN, CPU, PERIOD = 1, 2, 4, 32, 128, 256
SAMPLE_ID_ALL = 1 << 18
COMM, SAMPLE, MMAP, FINISHED_ROUND = 3, 9, 1, 68
USER, CONTEXT_USER = 2, 2**64 - 512
BASE = 0x555500000000
DEPTH = 8
SAMPLES_PER_ROUND = 16384


def record(kind, body):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, USER, 8 + len(body)) + body


def task_record(kind, pid, fields, text):
    text = text.encode() + bytes(8 - len(text.encode()) % 8)
    return record(kind, struct.pack("<II", pid, pid) + fields + text +
                  struct.pack("<IIQQ", pid, pid, 0, 0))


def code_range(program):
    """The file offsets of the program's executable segment."""
    image = program.read_bytes()
    start, = struct.unpack_from("<Q", image, 32)
    size, count = struct.unpack_from("<HH", image, 54)
    headers = (struct.unpack_from("<IIQQQQ", image, start + i * size) for i in range(count))
    return next(range(offset, offset + length)
                for kind, flags, offset, _, _, length in headers if kind == 1 and flags & 1)


def write(path, program, samples, cpus):
    """One process on each CPU. As from a real recorder, a round has one run of samples per CPU."""
    choose = random.Random(1).choice
    code = code_range(program)
    per_cpu = SAMPLES_PER_ROUND // cpus
    tasks, one_round, times = b"", array("Q"), []
    for cpu in range(cpus):
        pid = 1000 + cpu
        tasks += task_record(COMM, pid, b"", f"worker{cpu % 16}")
        tasks += task_record(MMAP, pid, struct.pack("<QQQ", BASE, code.stop, 0), str(program))
        for i in range(per_cpu):
            stack = [BASE + choose(code) for _ in range(DEPTH)]
            body = struct.pack(f"<QIIQQQQQ{DEPTH}Q", stack[0], pid, pid, 0, cpu, 1000, DEPTH + 1,
                               CONTEXT_USER, *stack)
            one_round.frombytes(record(SAMPLE, body))
            times.append(1 + i * cpus + cpu)
    words = len(one_round) // len(times)
    rounds = max(1, samples // len(times))
    marker = record(FINISHED_ROUND, b"")

    attr = struct.pack("<IIQQQQQ", 1, 128, 0, 1000, IP | TID | TIME | CALLCHAIN | CPU | PERIOD, 0,
                       SAMPLE_ID_ALL).ljust(128 + 16, b"\0")
    size = len(tasks) + rounds * (8 * len(one_round) + len(marker))
    header = struct.pack("<8s6Q", b"PERFILE2", 104, len(attr), 104, len(attr), 104 + len(attr), size)
    with open(path, "wb") as out:
        out.write(header.ljust(104, b"\0") + attr + tasks)
        for start in range(0, rounds * len(times), len(times)):
            one_round[3::words] = array("Q", [start + time for time in times])
            out.write(one_round.tobytes() + marker)
