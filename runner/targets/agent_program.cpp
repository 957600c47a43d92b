#include "runner/targets/agent_program.h"

#include <sys/auxv.h>

#include <filesystem>

#include "runner/results/environment.h"
#include "runner/results/printable.h"

namespace perfrig {

Result<MappedFile> AgentProgram(const std::string& architecture) {
  const bool is_static = getauxval(AT_BASE) == 0;  // No loader was mapped.
  if (is_static && architecture == Environment::OfThisMachine().platform.architecture) {
    return MappedFile::Open("/proc/self/exe");
  }
  std::error_code reported_by_open;
  const std::string self = std::filesystem::read_symlink("/proc/self/exe", reported_by_open);
  const std::string name = OneLine(architecture);
  Result<MappedFile> program = MappedFile::Open(self + '-' + name);
  if (program) return program;
  return Fail("{}; that machine needs a static perfrig for {}, which `ci/build-static {}` makes",
              program.error().message, name, name);
}

}  // namespace perfrig
