// One boot of a kernel under QEMU, with perfrig as its init.
#pragma once

#include <memory>

#include "harness/core/base/subprocess.h"
#include "runner/targets/line_reader.h"
#include "runner/targets/unnamed_file.h"

namespace perfrig {

enum class Accelerator : uint8_t { kKvm, kTcg };

struct VmSpec {
  std::string image;
  std::string architecture;
  Accelerator accelerator = Accelerator::kTcg;
  std::vector<std::string> kernel_arguments;
};

// QEMU has no disk, network or display, and dies with this object.
class VirtualMachine {
 public:
  static Result<std::unique_ptr<VirtualMachine>> Boot(const VmSpec& spec, Bytes program,
                                                      std::string_view request);

  // What the agent sends.
  LineReader& lines() { return lines_; }
  // The kernel's messages so far, and QEMU's own.
  std::string Console() const;

 private:
  VirtualMachine(UnnamedFile console, FileDescriptor port, Subprocess qemu)
      : console_(std::move(console)), port_(std::move(port)), qemu_(std::move(qemu)) {}

  UnnamedFile console_;
  FileDescriptor port_;
  Subprocess qemu_;
  LineReader lines_{port_.get()};
};

}  // namespace perfrig
