#include "runner/targets/guest_init.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/subprocess.h"
#include "runner/targets/initramfs.h"

namespace perfrig {
namespace {

struct Mount {
  const char* type;
  const char* path;
};

constexpr auto kMounts = std::to_array<Mount>({{"proc", "/proc"},
                                               {"sysfs", "/sys"},
                                               {"devtmpfs", "/dev"},
                                               {"tracefs", "/sys/kernel/tracing"},
                                               {"debugfs", "/sys/kernel/debug"},
                                               {"cgroup2", "/sys/fs/cgroup"}});

Result<FileDescriptor> OpenRawPort(const char* path) {
  FileDescriptor port = PERFRIG_TRY(FileDescriptor::Open(path, O_RDWR | O_NOCTTY));
  termios mode{};
  if (tcgetattr(port.get(), &mode) != 0) return FailErrno(path);
  cfmakeraw(&mode);
  cfsetspeed(&mode, B115200);
  if (tcsetattr(port.get(), TCSANOW, &mode) != 0) return FailErrno(path);
  return port;
}

Result<void> RunAgent() {
  const FileDescriptor port = PERFRIG_TRY(
      InContext("the serial port for results (CONFIG_SERIAL_8250_RUNTIME_UARTS, or on arm64 "
                "CONFIG_SERIAL_8250_PCI)",
                OpenRawPort(getenv(kGuestPortVariable))));
  const FileDescriptor request = PERFRIG_TRY(FileDescriptor::Open(kGuestRequestPath, O_RDONLY));
  Subprocess agent = PERFRIG_TRY(
      Subprocess::Start({{"/init", "agent"}}, {request.get(), port.get(), STDERR_FILENO}));
  const ExitStatus status = agent.Wait();
  tcdrain(port.get());
  if (!status.ok()) return Fail("the agent ended with {}", status.ToString());
  return {};
}

}  // namespace

bool IsGuestInit() { return getpid() == 1 && getenv(kGuestPortVariable) != nullptr; }

void RunGuestInit() {
  // A file system that the kernel lacks shows later, as a missing capability.
  for (const Mount& entry : kMounts) mount(entry.type, entry.path, entry.type, 0, nullptr);
  if (const Result<void> outcome = RunAgent(); !outcome) {
    std::ignore = WriteAll(STDERR_FILENO, "perfrig: " + outcome.error().ToString() + '\n');
    tcdrain(STDERR_FILENO);
  }
  reboot(RB_AUTOBOOT);
  _exit(1);
}

}  // namespace perfrig
