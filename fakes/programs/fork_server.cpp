#include "fakes/programs/fork_server.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <csignal>
#include <filesystem>

#include "fakes/preload/fork_server/protocol.h"
#include "fakes/preload/messages.h"
#include "fakes/programs/connection.h"
#include "harness/core/base/conversation.h"
#include "harness/core/symbols/elf_file.h"

namespace perfrig {
namespace {

using preload::PartOf;

// How long processes may take to finish dying. One that is stuck in the kernel never does.
constexpr int kGraceMilliseconds = 2000;

bool ActsBeforeMain(std::string_view variable) {
  const std::string_view name = variable.substr(0, variable.find('='));
  return name.starts_with("LD_") || name.starts_with("MALLOC_") || name == "GLIBC_TUNABLES" ||
         name.ends_with("SAN_OPTIONS");
}

// The variable that names the socket of this program's server.
std::string ServerVariable(const Program& program, EventsGoTo events) {
  std::string key = fmt::format("{} {}", Raw(events), program.argv[0]);
  for (const std::string& variable : *program.environment) {
    if (ActsBeforeMain(variable)) key += '\0' + variable;
  }
  return fmt::format("PERFRIG_FORK_SERVER_{:X}", std::hash<std::string>()(key));
}

// A case has none of the descriptors that the runner was started with, so its programs have none.
void CloseAllOnExec() {
  std::error_code none_listed;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", none_listed)) {
    const int fd = std::stoi(entry.path().filename());
    if (fd > STDERR_FILENO) fcntl(fd, F_SETFD, FD_CLOEXEC);
  }
}

// Hangs up, and waits for the other end to do so.
void HangUp(const FileDescriptor& socket) {
  if (shutdown(socket.get(), SHUT_WR) != 0) return;
  pollfd other_end{socket.get()};
  TEMP_FAILURE_RETRY(poll(&other_end, 1, kGraceMilliseconds));
}

// The connection to a keeper. Not valid if the server cannot take the request.
FileDescriptor RequestFork(const char* server, const Program& program, StandardStreams streams) {
  std::string words;
  for (const std::string& word : program.argv) words += word + '\0';
  for (const std::string& word : *program.environment) words += word + '\0';
  const preload::ForkRequest request{static_cast<int>(program.argv.size()),
                                     static_cast<int>(program.environment->size())};
  const FileDescriptor null(open("/dev/null", O_RDWR | O_CLOEXEC));
  const FileDescriptor folder(open(program.folder.empty() ? "." : program.folder.c_str(),
                                   O_PATH | O_DIRECTORY | O_CLOEXEC));
  const auto or_null = [&](int fd) { return fd >= 0 ? fd : null.get(); };
  const std::array descriptors = {or_null(streams.in), or_null(streams.out), or_null(streams.err),
                                  folder.get()};
  FileDescriptor keeper(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  const bool sent =
      words.size() <= preload::kMostWordBytes && preload::Connect(keeper.get(), server) &&
      preload::TrustedPeer(keeper.get()) != 0 &&
      preload::Send(keeper.get(), {PartOf(request), {words.data(), words.size()}}, descriptors);
  return sent ? std::move(keeper) : FileDescriptor();
}

// What a forked program leaves running is no descendant of ours. This child stands in for it: it
// lives as long, so it is noticed as a stray, and killing it hangs up on the keeper.
void LeaveStandIn(const FileDescriptor& keeper) {
  if (fork() != 0) return;
  dup2(keeper.get(), STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  preload::Receive(STDIN_FILENO, {});
  _exit(0);
}

}  // namespace

Result<std::unique_ptr<ForkServer>> ForkServer::Start(Program program, EventsGoTo events) {
  if (!program.environment || program.argv.empty() || !ElfFile::Open(program.argv[0])) {
    return Fail("a fork server needs the path of an ELF file, and its environment");
  }
  PERFRIG_TRY(CheckInterceptable(program.argv[0]));
  std::unique_ptr<ForkServer> server(new ForkServer);
  server->variable_ = ServerVariable(program, events);
  if (events == EventsGoTo::kMockKernel) {
    server->libraries_.push_back(PERFRIG_TRY(Preload(PreloadLibrary::kMockKernel, program)));
  }
  server->libraries_.push_back(PERFRIG_TRY(Preload(PreloadLibrary::kForkServer, program)));
  // Or each fork would look up the same symbols again.
  SetVariable(program, "LD_BIND_NOW", "1");

  const ListeningSocket listener = PERFRIG_TRY(ListeningSocket::Create());
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return FailErrno("socketpair");
  }
  server->lifeline_ = FileDescriptor(ends[0]);
  const FileDescriptor lifeline(ends[1]);
  CloseAllOnExec();
  server->process_.emplace(
      PERFRIG_TRY(Subprocess::Start(program, {listener.socket.get(), lifeline.get()})));
  setenv(server->variable_.c_str(), listener.name.c_str(), 1);
  return server;
}

ForkServer::~ForkServer() {
  unsetenv(variable_.c_str());
  HangUp(lifeline_);
}

Result<ToolProcess> ToolProcess::Start(Program program, EventsGoTo events,
                                       StandardStreams streams) {
  if (program.argv.empty()) return Fail("no program to run");
  const char* server =
      program.environment ? getenv(ServerVariable(program, events).c_str()) : nullptr;
  ToolProcess process;
  // A fork has the library already, but the programs that it starts do not.
  if (events == EventsGoTo::kMockKernel) {
    process.library_ = PERFRIG_TRY(Preload(PreloadLibrary::kMockKernel, program));
  }
  if (server != nullptr) {
    process.keeper_ = RequestFork(server, program, streams);
    if (preload::Receive(process.keeper_.get(), {PartOf(process.pid_)}) > 0) return process;
    process.keeper_.Close();
  }
  process.pid_ = process.executed_.emplace(PERFRIG_TRY(Subprocess::Start(program, streams))).pid();
  return process;
}

ToolProcess::~ToolProcess() { HangUp(keeper_); }

Result<FileDescriptor> ToolProcess::Ending() const {
  FileDescriptor ending(executed_ ? static_cast<int>(syscall(SYS_pidfd_open, Raw(pid_), 0))
                                  : fcntl(keeper_.get(), F_DUPFD_CLOEXEC, 0));
  if (!ending.valid()) return FailErrno("pidfd_open, which needs Linux 5.3");
  return ending;
}

ExitStatus ToolProcess::Wait() {
  if (executed_) return executed_->Wait();
  // A keeper that is killed takes the program with it.
  preload::ForkEnding ending{.wait_status = SIGKILL};
  preload::Receive(keeper_.get(), {PartOf(ending)});
  if (ending.left_descendants) LeaveStandIn(keeper_);
  keeper_.Close();
  return ExitStatus(ending.wait_status);
}

Result<ProgramOutput> RunTool(const Program& program, std::string_view input) {
  Conversation conversation = PERFRIG_TRY(Conversation::Create());
  ToolProcess tool =
      PERFRIG_TRY(ToolProcess::Start(program, EventsGoTo::kHost, conversation.streams()));
  ProgramOutput output = PERFRIG_TRY(InContext(program.argv[0], conversation.Run({input})));
  output.status = tool.Wait();
  return output;
}

}  // namespace perfrig
