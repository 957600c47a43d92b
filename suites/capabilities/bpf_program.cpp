#include "suites/capabilities/bpf_program.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace perfrig {
namespace {

DEFINE_CAPABILITY(bpf, "bpf", "BPF programs for events can be loaded and compiled", .on = kKernel,
                  .needs = {"privileged"}) {
  const Result<FileDescriptor> program = LoadProgram(0);
  if (program && ProgramInfo(*program).info.jited_prog_len != 0) return Availability::Present();
  return Availability::Absent(program ? "BPF programs are not compiled" : program.error().message,
                              "run as root, on a kernel with CONFIG_BPF_EVENTS and its JIT on");
}

}  // namespace

Result<FileDescriptor> LoadProgram(int result, bpf_prog_type type) {
  const std::array<bpf_insn, 2> code = {
      {{.code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = result}, {.code = BPF_JMP | BPF_EXIT}}};
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  request.prog_type = type;
  request.insn_cnt = code.size();
  request.insns = reinterpret_cast<uintptr_t>(code.data());
  request.license = reinterpret_cast<uintptr_t>("MIT");
  std::string_view("perfrig").copy(request.prog_name, sizeof request.prog_name);
  FileDescriptor program(
      static_cast<int>(syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof request)));
  if (!program.valid()) return FailErrno("cannot load a BPF program");
  return program;
}

ProgramInfo::ProgramInfo(const FileDescriptor& program) {
  info.nr_jited_ksyms = 1;
  info.jited_ksyms = reinterpret_cast<uintptr_t>(&start);
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  request.info = {static_cast<uint32_t>(program.get()), sizeof info,
                  reinterpret_cast<uintptr_t>(&info)};
  if (syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &request, sizeof request) != 0) {
    AbandonCase(FailErrno("cannot ask about a BPF program").value().message);
  }
}

}  // namespace perfrig
