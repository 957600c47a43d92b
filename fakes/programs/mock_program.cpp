#include "fakes/programs/mock_program.h"

#include <elf.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

#include "fakes/programs/fork_server.h"
#include "fakes/programs/mock_server.h"
#include "harness/core/base/files.h"

namespace perfrig {
namespace {

// With a build id of its own, so that no tool takes the host's symbols for the mock kernel's.
std::string KernelNotes() {
  ByteWriter note;
  for (const size_t word :
       {sizeof ELF_NOTE_GNU, kMockKernelBuildId.size(), size_t{NT_GNU_BUILD_ID}}) {
    note.Write(static_cast<uint32_t>(word));
  }
  note.WriteCString(ELF_NOTE_GNU);
  note.WriteBytes(AsBytes(kMockKernelBuildId));
  return std::string(AsText(note.bytes()));
}

Result<void> WriteSystemFiles(const MockMachine& machine, const std::string& root) {
  FileTree tree = FakeSystemFiles(machine);
  tree.insert({{"/proc/kallsyms", MockKallsyms()},
               {"/sys/kernel/notes", KernelNotes()},
               {"/proc/modules", ""},
               {"/proc/sys/kernel/kptr_restrict", "0\n"}});
  return WriteFileTree(tree, root);
}

// perfrig is static, and is a client of the mock by itself.
bool IsPerfrig(const std::string& path) {
  struct stat program {};
  struct stat self {};
  return stat(path.c_str(), &program) == 0 && stat("/proc/self/exe", &self) == 0 &&
         program.st_dev == self.st_dev && program.st_ino == self.st_ino;
}

FileDescriptor TakeOverSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return FileDescriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

Result<ExitStatus> Serve(MockServer& server, ToolProcess& child, bool forward_signals) {
  const FileDescriptor ended = PERFRIG_TRY(child.Ending());
  // The server holds a descriptor for each of the program's, and a few more.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit most_files = {files.rlim_max, files.rlim_max};
  setrlimit(RLIMIT_NOFILE, &most_files);
  // An event's pipe may lose its reader just before a wake-up.
  const sighandler_t on_broken_pipe = std::signal(SIGPIPE, SIG_IGN);
  const FileDescriptor signals = forward_signals ? TakeOverSignals() : FileDescriptor();
  while (server.ServeUntil(std::array{ended.get(), signals.get()}) != 0) {
    signalfd_siginfo info{};
    PERFRIG_TRY(ReadSome(signals.get(), std::as_writable_bytes(std::span(&info, 1))));
    // The terminal's signals have reached the whole process group already.
    if (info.ssi_code != SI_KERNEL) kill(Raw(child.pid()), static_cast<int>(info.ssi_signo));
  }
  std::signal(SIGPIPE, on_broken_pipe);
  setrlimit(RLIMIT_NOFILE, &files);
  return child.Wait();
}

}  // namespace

Result<ExitStatus> RunOnMock(const MockOptions& options, Program program, StandardStreams streams) {
  if (program.argv.empty()) return Fail("no program to run");
  const std::string path = FindProgram(program.argv[0]).value_or(program.argv[0]);
  const bool perfrig = IsPerfrig(path);
  if (!perfrig) PERFRIG_TRY(CheckInterceptable(path));

  std::optional<TempFolder> temporary;
  if (options.system_folder.empty()) temporary.emplace(PERFRIG_TRY(TempFolder::Create()));
  const std::string& root = temporary ? temporary->path() : options.system_folder;
  ListeningSocket listener = PERFRIG_TRY(ListeningSocket::Create());
  SetVariable(program, preload::kSocketVariable, listener.name);
  SetVariable(program, preload::kRootVariable, root);
  SetVariable(program, preload::kCpusVariable, std::to_string(options.hardware.cpus));
  SetVariable(program, preload::kVendorVariable, options.hardware.vendor);
  // perf's own ways in. No table of vendor events has this CPU, so the host's does not apply.
  SetVariable(program, "SYSFS_PATH", root + "/sys");
  SetVariable(program, "TRACEFS_PATH", root + "/sys/kernel/tracing");
  SetVariable(program, "PERF_CPUID", options.hardware.vendor + "-0-0-0");

  MockServer server(options, Listener(std::move(listener.socket)));
  PERFRIG_TRY(WriteSystemFiles(server.kernel().machine(), root));
  ToolProcess child =
      PERFRIG_TRY(ToolProcess::Start(std::move(program), EventsGoTo::kMockKernel, streams));
  server.SetFirstProcess(child.pid());
  const ExitStatus status = PERFRIG_TRY(Serve(server, child, options.forward_signals));
  if (status.signal() == SIGSYS) {
    return Fail("cannot intercept {}: it calls perf_event_open without going through libc", path);
  }
  if (!perfrig && !server.heard_a_start() && !status.signal()) {
    return Fail("cannot intercept {}: it ended with {} and never loaded the preload library", path,
                status.ToString());
  }
  return status;
}

}  // namespace perfrig
