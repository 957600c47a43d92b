// Tells the mock kernel when a program starts and ends.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cstddef>
#include <iterator>

#include "fakes/preload/client.h"
#include "fakes/preload/library/next.h"

namespace perfrig::preload {
namespace {

// A perf_event_open that went around libc would reach the real kernel, and its results would pass
// for the mock's. From here on, in every descendant, it ends the process with SIGSYS instead.
void ForbidRealEvents() {
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog filter{std::size(steps), steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0);
}

uint64_t InLibc(const char* function) {
  return reinterpret_cast<uintptr_t>(dlsym(RTLD_NEXT, function));
}

// The server would see the process end anyway, but its parent might see it first.
[[gnu::destructor]] void OnExit() {
  if (IsActive()) Exit();
}

}  // namespace

// In a fork server this is too early to be of use, so each fork calls it again.
extern "C" [[gnu::constructor, gnu::visibility("default")]] void perfrig_program_starts() {
  if (!IsActive()) return;
  const auto stack = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (Start({getauxval(AT_ENTRY), InLibc("malloc"), InLibc("free"), stack})) ForbidRealEvents();
}

PERFRIG_INTERPOSE(void, _exit, int status) {
  OnExit();
  PERFRIG_NEXT(_exit)(status);
}

}  // namespace perfrig::preload
