// A workload with a known answer: `page_toucher N` takes N page faults in TouchPages().
// With a second argument it prints a line, and waits for input before it starts.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

extern "C" [[gnu::noinline]] void TouchPages(volatile char* memory, size_t size, size_t page) {
  for (size_t at = 0; at < size; at += page) memory[at] = 1;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const size_t page = getpagesize();
  const size_t size = std::strtoul(argv[1], nullptr, 10) * page;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return 1;
  madvise(memory, size, MADV_NOHUGEPAGE);
  if (argc > 2) {
    std::puts("ready");
    std::fflush(stdout);
    std::getchar();
  }
  TouchPages(static_cast<char*>(memory), size, page);
  std::puts("done");
}
