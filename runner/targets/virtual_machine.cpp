#include "runner/targets/virtual_machine.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "runner/targets/guest_clock.h"
#include "runner/targets/guest_init.h"
#include "runner/targets/initramfs.h"

namespace perfrig {
namespace {

// An oops ends the boot at once, as a panic does. Level 5 keeps warnings on the console. The rest
// only saves time.
constexpr const char* kKernelArguments =
    "panic=-1 oops=panic loglevel=5 nokaslr mitigations=off cryptomgr.notests no_timer_check";

// With a thread for each CPU, QEMU 7 can run a stale translation of code that another CPU has just
// patched, and the guest dies on an int3 when perf_event flips a static key.
constexpr const char* kEmulator = "tcg,thread=single";

struct Board {
  const char* kvm;
  const char* tcg;
  const char* results_device;
  const char* console;
  const char* results_port;
};

constexpr Board kX86 = {"-M q35 -smp 2 -cpu host", "-M q35 -smp 2", "isa-serial,index=1", "ttyS0",
                        "/dev/ttyS1"};
// The emulated PMU counts instructions only under -icount, and exactly only with one CPU.
constexpr Board kArm = {"-M virt,gic-version=max -smp 2 -cpu host",
                        "-M virt -cpu cortex-a57,pmu=on -icount shift=0", "pci-serial", "ttyAMA0",
                        "/dev/ttyS0"};

// QEMU takes the initramfs on standard input, and gives the console on standard error.
std::vector<std::string> QemuArguments(const VmSpec& spec) {
  const Board& board = spec.architecture == "x86_64" ? kX86 : kArm;
  const bool kvm = spec.accelerator == Accelerator::kKvm;
  std::vector<std::string> argv = absl::StrSplit(
      fmt::format("qemu-system-{} -accel {} {} -m 768 -nodefaults -no-user-config -display none "
                  "-nic none -no-reboot -initrd /dev/stdin "
                  "-chardev file,id=console,path=/dev/stderr,append=on -serial chardev:console "
                  "-chardev file,id=results,path=/dev/stdout -device {},chardev=results",
                  spec.architecture, kvm ? "kvm" : kEmulator, kvm ? board.kvm : board.tcg,
                  board.results_device),
      ' ');
  const std::string clock = &board == &kX86 && !kvm ? EmulatedTscArguments() : "";
  argv.insert(argv.end(), {"-kernel", spec.image, "-append",
                           fmt::format("console={} {} {} {}={} {}", board.console, kKernelArguments,
                                       clock, kGuestPortVariable, board.results_port,
                                       absl::StrJoin(spec.kernel_arguments, " "))});
  return argv;
}

}  // namespace

Result<std::unique_ptr<VirtualMachine>> VirtualMachine::Boot(const VmSpec& spec, Bytes program,
                                                             std::string_view request) {
  const std::vector<std::string> argv = QemuArguments(spec);
  if (!FindProgram(argv[0])) {
    return Fail("{} is not on PATH; on Debian and Ubuntu it is in the package qemu-system-{}",
                argv[0], spec.architecture == "x86_64" ? "x86" : "arm");
  }
  const UnnamedFile initramfs = PERFRIG_TRY(UnnamedFile::Create());
  PERFRIG_TRY(WriteInitramfs(initramfs.path(), program, request));
  UnnamedFile console = PERFRIG_TRY(UnnamedFile::Create());
  Pipe port = PERFRIG_TRY(Pipe::Create());
  Subprocess qemu =
      PERFRIG_TRY(Subprocess::Start({argv}, {initramfs.fd(), port.write_end.get(), console.fd()}));
  return std::unique_ptr<VirtualMachine>(
      new VirtualMachine(std::move(console), std::move(port.read_end), std::move(qemu)));
}

std::string VirtualMachine::Console() const {
  std::string text = console_.Text();
  std::erase(text, '\r');
  return text;
}

}  // namespace perfrig
