// What the tests of `stat` and `record` share.
#pragma once

#include <gtest/gtest.h>

#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {

class ObservingTest : public testing::Test {
 protected:
  void SetUp() override {
    const Printed probe = sandbox.Perfrig({"stat", "-e", "page-faults:u", "true"});
    if (probe.err.find("cannot open page-faults:u") != std::string::npos) GTEST_SKIP() << probe.err;
  }

  static std::string Toucher() { return BuiltProgram("page_toucher"); }

  // A shell script, in which $perfrig and $toucher are the programs.
  Printed Script(const std::string& script) const {
    return sandbox.Run(
        {"env", "perfrig=" + BuiltProgram(), "toucher=" + Toucher(), "sh", "-c", script});
  }

  // Process $pid waits to touch 3000 pages. `sh -c "$touch"` lets it, and waits until it has.
  Printed ScriptWithWaitingToucher(const std::string& script) const {
    return Script(R"(mkfifo in out; exec 3<>in 4<>out
                     "$toucher" 3000 wait <&3 >&4 2>&4 & pid=$!
                     read -r line <&4
                     touch='echo >&3; read -r line <&4'
                  )" +
                  script);
  }

  Sandbox sandbox;
};

}  // namespace perfrig
