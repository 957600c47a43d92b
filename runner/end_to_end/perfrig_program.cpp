#include "runner/end_to_end/perfrig_program.h"

#include <filesystem>

#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

// Tests are built into BUILD/tests.
std::filesystem::path BuildFolder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

}  // namespace

std::string BuiltProgram(const std::string& name) { return BuildFolder() / "bin" / name; }

std::string SourceRoot() { return std::filesystem::canonical(BuildFolder() / "source"); }

Sandbox::Sandbox() : folder_(TempFolder::Create().value()) {}

std::string Sandbox::Write(const std::string& name, std::string_view content) const {
  EXPECT_OK(WriteFile(Path(name), content));
  return name;
}

std::string Sandbox::Read(const std::string& name) const {
  const auto text = ReadFile(Path(name));
  EXPECT_TRUE(text) << ErrorOf(text);
  return text.value_or("");
}

Printed Sandbox::Run(std::vector<std::string> argv, std::string_view input) const {
  const auto output = RunProgram({.argv = std::move(argv), .folder = folder_.path()}, {input});
  if (!output) return {.err = output.error().ToString()};
  return {output->status.code().value_or(-1), output->out, output->err};
}

Printed Sandbox::Perfrig(std::vector<std::string> arguments, std::string_view input) const {
  arguments.insert(arguments.begin(), BuiltProgram());
  return Run(std::move(arguments), input);
}

}  // namespace perfrig
