// A fork copies a table entry for each page of memory, and the runner's memory grows with the
// number of cases. Huge pages keep a run's time from growing with the square of that number.
#pragma once

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace perfrig {

// MADV_COLLAPSE, which older headers lack.
inline constexpr int kCollapseIntoHugePages = 25;

// Call before loading the cases. Large blocks would otherwise get mappings of their own.
inline void KeepAllocationsOnHeap() { mallopt(M_MMAP_MAX, 0); }

// Call before forking. A kernel older than 6.1 leaves the pages as they are.
inline void MakeHeapCheapToFork() {
  malloc_trim(0);
  const auto end = reinterpret_cast<uintptr_t>(sbrk(0));
  const uintptr_t start = (end - mallinfo2().arena) / getpagesize() * getpagesize();
  madvise(reinterpret_cast<void*>(start), end - start, kCollapseIntoHugePages);
}

}  // namespace perfrig
