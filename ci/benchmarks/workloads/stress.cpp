// Usage: stress maps|processes|depth COUNT. Gives a recording very much of one thing.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace {

volatile unsigned state = 1;

void Spin(int turns) {
  for (int i = 0; i < turns; ++i) state = state * 1664525 + 1013904223;
}

// A recording has no record of an unmapping, so to its reader all of them stay.
void Map(int count) {
  const size_t page = sysconf(_SC_PAGESIZE);
  const int self = open("/proc/self/exe", O_RDONLY);
  void* space = mmap(nullptr, 2 * page * count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < count; ++i) {
    char* place = static_cast<char*>(space) + 2 * page * i;
    if (mmap(place, page, PROT_EXEC, MAP_PRIVATE | MAP_FIXED, self, 0) == MAP_FAILED) std::abort();
    Spin(3000);
    munmap(place, 2 * page);
  }
}

void Spawn(int count) {
  for (int i = 0; i < count; ++i) {
    if (fork() == 0) _exit(execlp("true", "true", nullptr));
    wait(nullptr);
  }
}

// The outer half of the stack is always the same, and the inner half hardly ever.
template <int Side>
[[gnu::noinline]] void Descend(int depth, int varied) {
  Spin(depth == 0 ? 2000 : 1);
  if (depth == 0) return;
  const bool turn = depth < varied && state >> 31 != 0;
  turn ? Descend<1>(depth - 1, varied) : Descend<0>(depth - 1, varied);
  Spin(1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view kind = argv[1];
  const int count = std::atoi(argv[2]);
  if (kind == "maps") Map(count);
  if (kind == "processes") Spawn(count);
  for (int i = 0; kind == "depth" && i < 500'000; ++i) Descend<0>(count, count / 2);
}
