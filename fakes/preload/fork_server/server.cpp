// Holds a program before its main, and sees to it that a keeper always waits for the next request.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdint>

#include "fakes/preload/fork_server/keeper.h"
#include "fakes/preload/fork_server/protocol.h"
#include "fakes/preload/library/next.h"
#include "fakes/preload/messages.h"

// The mock kernel's library has this, if it is loaded too.
extern "C" [[gnu::weak, gnu::visibility("default")]] void perfrig_program_starts();

namespace perfrig::preload {
namespace {

// What a keeper adds to the number of those that wait.
enum Change : int8_t { kBusy = -1, kIdle = 1 };

// A thread that a library has started would be missing from a fork.
bool HasOneThread() {
  struct stat tasks {};
  return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

// Returns only in a program.
Arguments BeKeeper(int changes) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int connection = 0; (connection = accept(kForkListener, nullptr, nullptr)) >= 0;) {
    Send(changes, {PartOf(kBusy)});
    const std::optional<Arguments> arguments = Keep(connection);
    close(connection);
    if (arguments) {
      close(changes);
      return *arguments;
    }
    Send(changes, {PartOf(kIdle)});
  }
  _exit(0);
}

// Returns only in a program. The server leaves by _exit, so it adds nothing to a coverage count.
Arguments BeServer() {
  int changes[2];
  if (!CanKeep() || !HasOneThread() || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, changes) != 0)
    _exit(1);
  // However the runner is killed, the keepers must stay to clean up.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, 0);
  fcntl(kForkListener, F_SETFL, 0);
  pollfd waits[] = {{kForkLifeline, POLLIN}, {changes[0], POLLIN}};
  for (int idle = 0; waits[0].revents == 0; poll(waits, 2, -1)) {
    if (Change change{}; waits[1].revents != 0 && Receive(changes[0], {PartOf(change)}) > 0) {
      idle += change;
    }
    if (idle > 0) continue;
    const pid_t keeper = fork();
    if (keeper < 0) break;
    if (keeper == 0) {
      close(changes[0]);
      return BeKeeper(changes[1]);
    }
    ++idle;
  }
  shutdown(kForkListener, SHUT_RDWR);
  while (wait(nullptr) > 0) continue;
  _exit(0);
}

}  // namespace

PERFRIG_INTERPOSE(int, __libc_start_main, void* main, int /*count*/, char** /*words*/, void* init,
                  void* fini, void* loader_fini, void* stack_end) {
  const auto start = PERFRIG_NEXT(__libc_start_main);
  const Arguments arguments = BeServer();
  if (perfrig_program_starts != nullptr) perfrig_program_starts();
  return start(main, arguments.count, arguments.words, init, fini, loader_fini, stack_end);
}

}  // namespace perfrig::preload
