// A program that uses events on itself, as a counter library or a profiler would, for
// mock_test.cpp.
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <string_view>
#include <thread>

namespace {

perf_event_attr instructions{
    .type = PERF_TYPE_HARDWARE, .size = sizeof instructions, .config = PERF_COUNT_HW_INSTRUCTIONS};
volatile sig_atomic_t signals = 0;
volatile sig_atomic_t signalled_fd = -1;

int Open() {
  const auto fd = static_cast<int>(syscall(SYS_perf_event_open, &instructions, 0, -1, -1, 0));
  if (fd < 0) perror("open");
  return fd;
}

void Work(uint64_t nanoseconds) {
  reinterpret_cast<void (*)(uint64_t)>(dlsym(RTLD_DEFAULT, "perfrig_mock_work"))(nanoseconds);
}

void PrintCount(int fd) {
  uint64_t count = 0;
  if (read(fd, &count, sizeof count) < 0) perror("read");
  printf("%" PRIu64 "\n", count);
}

void CountInAThread() {
  const int own = Open();
  std::thread([] {
    const int fd = Open();
    Work(2000);
    const int copy = dup(fd);
    close(fd);
    PrintCount(copy);
  }).join();
  Work(1000);
  PrintCount(own);
}

void SampleWithSignals() {
  instructions.sample_period = 300'000;
  instructions.sample_type = PERF_SAMPLE_TID;
  const int fd = Open();
  const auto* page = static_cast<perf_event_mmap_page*>(
      mmap(nullptr, size_t{2} * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    signals = signals + 1;
    signalled_fd = info->si_fd;
  };
  sigaction(SIGPROF, &action, nullptr);
  const f_owner_ex owner{F_OWNER_TID, gettid()};
  fcntl(fd, F_SETFL, O_ASYNC);
  fcntl(fd, F_SETSIG, SIGPROF);
  fcntl(fd, F_SETOWN_EX, &owner);
  Work(1'000'000);
  printf("%d signals from %s, %llu bytes\n", signals,
         signalled_fd == fd ? "the event" : "elsewhere", page->data_head);
}

// With libc's own function, which the preload library does not stand in front of.
void GoAroundThePreload() {
  const auto direct =
      reinterpret_cast<long (*)(long, ...)>(dlsym(dlopen("libc.so.6", RTLD_NOW), "syscall"));
  direct(SYS_perf_event_open, &instructions, 0, -1, -1, 0);
}

}  // namespace

int main(int /*count*/, char** words) {
  const std::string_view what = words[1];
  if (what == "count") PrintCount(Open());
  if (what == "thread") CountInAThread();
  if (what == "sample") SampleWithSignals();
  if (what == "around") GoAroundThePreload();
}
