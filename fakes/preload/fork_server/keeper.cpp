#include "fakes/preload/fork_server/keeper.h"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "fakes/preload/fork_server/protocol.h"
#include "fakes/preload/messages.h"

namespace perfrig::preload {
namespace {

constexpr const char* kChildren = "/proc/thread-self/children";

// They last as long as the program. As after an exec, the environment follows the arguments.
std::array<char, kMostWordBytes> text;
std::array<char*, kMostWordBytes + 2> words;

Arguments TakeWords(const ForkRequest& request) {
  char* next = text.data();
  for (int i = 0; i < request.arguments + request.variables; ++i, next += strlen(next) + 1) {
    words[i < request.arguments ? i : i + 1] = next;
  }
  environ = &words[request.arguments + 1];
  program_invocation_name = words[0];
  program_invocation_short_name = basename(words[0]);
  return {request.arguments, words.data()};
}

bool InheritFrom(pid_t client, const std::array<int, kMostDescriptors>& descriptors) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int i = 0; i < RLIMIT_NLIMITS; ++i) {
    const auto resource = static_cast<decltype(RLIMIT_CORE)>(i);
    if (rlimit limit{}; prlimit(client, resource, nullptr, &limit) == 0)
      setrlimit(resource, &limit);
  }
  if (cpu_set_t cpus; sched_getaffinity(client, sizeof cpus, &cpus) == 0) {
    sched_setaffinity(0, sizeof cpus, &cpus);
  }
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (dup2(descriptors[stream], stream) < 0) return false;
  }
  return fchdir(descriptors.back()) == 0 && setpgid(0, getpgid(client)) == 0;
}

// Only the parent reaps a process, so these ids cannot pass to others meanwhile.
void KillChildren() {
  FILE* list = fopen(kChildren, "re");
  if (list == nullptr) return;
  for (pid_t child = 0; fscanf(list, "%d", &child) == 1;) kill(child, SIGKILL);
  fclose(list);
}

// Returns when no descendant is left.
void Watch(pid_t program, int connection) {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  sigset_t usual;
  sigprocmask(SIG_BLOCK, &child_ended, &usual);
  const sighandler_t usual_handler = signal(SIGCHLD, [](int /*number*/) {});
  for (pollfd client{connection, POLLIN};; ppoll(&client, 1, nullptr, &usual)) {
    std::optional<int> wait_status;
    pid_t ended = 0;
    for (int status = 0; (ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
      if (ended == program) wait_status = status;
    }
    if (wait_status) Send(connection, {PartOf(ForkEnding{*wait_status, ended == 0})});
    if (ended < 0) break;
    if (client.revents != 0) client.fd = -1;
    if (client.fd < 0) KillChildren();
  }
  signal(SIGCHLD, usual_handler);
  sigprocmask(SIG_SETMASK, &usual, nullptr);
}

}  // namespace

bool CanKeep() { return access(kChildren, R_OK) == 0; }

std::optional<Arguments> Keep(int connection) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // A process group can be joined only from within its session.
  const pid_t client = TrustedPeer(connection);
  if (client == 0 || getsid(client) != getsid(0)) return std::nullopt;
  ForkRequest request;
  std::array<int, kMostDescriptors> descriptors = {-1, -1, -1, -1};
  const bool asked = Receive(connection, {PartOf(request), PartOf(text)}, descriptors) > 0;
  const pid_t program = asked ? fork() : -1;
  if (program == 0) {
    const bool ready = InheritFrom(client, descriptors);
    // Only now may the client go on, and change what there is to inherit.
    if (!Send(connection, {PartOf(getpid())}) || !ready) _exit(127);
  }
  for (const int descriptor : descriptors) close(descriptor);
  if (program == 0) return TakeWords(request);
  if (program > 0) Watch(program, connection);
  return std::nullopt;
}

}  // namespace perfrig::preload
