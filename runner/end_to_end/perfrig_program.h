// Runs the built programs from a test, as a user would.
#pragma once

#include <string>
#include <vector>

#include "harness/core/base/files.h"
#include "harness/core/base/subprocess.h"

namespace perfrig {

// The path of a program in the build's bin folder.
std::string BuiltProgram(const std::string& name = "perfrig");

// The root of the source tree.
std::string SourceRoot();

struct Printed {
  int exit_code = -1;  // Also after a signal, or if the program could not be run.
  std::string out;
  std::string err;
};

// A scratch folder to run programs in.
class Sandbox {
 public:
  Sandbox();

  std::string Path(std::string_view name) const { return folder_ / name; }
  // Returns `name`, for use in an argument list.
  std::string Write(const std::string& name, std::string_view content) const;
  std::string Read(const std::string& name) const;

  Printed Run(std::vector<std::string> argv, std::string_view input = {}) const;
  Printed Perfrig(std::vector<std::string> arguments, std::string_view input = {}) const;

 private:
  TempFolder folder_;
};

}  // namespace perfrig
