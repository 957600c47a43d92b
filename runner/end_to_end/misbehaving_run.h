// A test fixture that runs perfrig_misbehaving and reads its results.
#pragma once

#include <gmock/gmock.h>

#include "harness/suite/result_assertions.h"
#include "runner/end_to_end/perfrig_program.h"
#include "runner/results/results_json.h"

namespace perfrig {

class MisbehavingRun : public testing::Test {
 protected:
  static std::vector<std::string> Argv(const std::string& command, std::vector<std::string> words) {
    words.insert(words.begin(), {BuiltProgram("perfrig_misbehaving"), command});
    return words;
  }

  // Returns the exit code.
  int Run(std::vector<std::string> words) {
    words.insert(words.end(), {"--json", "results.json"});
    printed_ = box_.Run(Argv("run", std::move(words)));
    return printed_.exit_code;
  }

  RunResults Results() const {
    const auto run = ReadResults(box_.Path("results.json"));
    EXPECT_OK(run) << printed_.err;
    return run.value_or(RunResults());
  }

  CaseResult ResultOf(std::string_view id) const {
    for (const CaseResult& result : Results().results) {
      if (result.id == id) return result;
    }
    return {.status = Status::kError, .reason = "there is no such result"};
  }

  // "STATUS: REASON".
  std::string Outcome(std::string_view id) const {
    const CaseResult result = ResultOf(id);
    return fmt::format("{}: {}", StatusName(result.status), result.reason);
  }

  Sandbox box_;
  Printed printed_;
};

}  // namespace perfrig
