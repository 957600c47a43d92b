"""How much of one program's output the other has too."""

import re
from collections import Counter
from itertools import zip_longest

FRAME = re.compile(rb"[0-9a-f]+ (\S+ \(.*\))$")
# What perf gets wrong in a report: the mode of an unknown caller, and all but the start of a name
# that its thread later replaced with a shorter one.
MODE = re.compile(rb"\[[.k]\] ")
LONG_COMM = re.compile(rb"^((?: +[\d.]+%)+ +\S{7})\S+")


def samples(lines):
    """Yields each sample's frames as "symbol+offset (object)": versions differ in the address."""
    frames = None
    for line in lines:
        if line == b"\n":
            continue
        if not line.startswith(b"\t"):
            if frames is not None:
                yield frames
            frames = []
        if found := FRAME.search(line):
            frames.append(found[1])
    if frames is not None:
        yield frames


def of_frames(ours, theirs, perf_loses_frames=False):
    """Returns how many frames agree, and of how many.

    perf unwinds wrongly after an exec if the old program had the same library at a lower address,
    and skips frames. For such recordings, frames that only we have do not count.
    """
    same = total = 0
    for our, their in zip_longest(samples(ours), samples(theirs), fillvalue=[]):
        same += len(our) if our == their else (Counter(our) & Counter(their)).total()
        total += len(their) if perf_loses_frames else max(len(our), len(their))
    return same, total


def of_lines(ours, theirs):
    """The same for a report's lines, in any order: perf orders some ties by its own pointers."""
    def count(lines):
        return Counter(b" ".join(LONG_COMM.sub(rb"\1", MODE.sub(b"", line)).split())
                       for line in lines if line.strip() and not line.startswith(b"#"))
    our, their = count(ours), count(theirs)
    return (our & their).total(), max(our.total(), their.total())
