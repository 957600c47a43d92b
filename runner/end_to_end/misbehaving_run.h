// A test fixture that runs perfrig_misbehaving and reads its results.
#pragma once

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>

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
    EXPECT_TRUE(run) << ErrorOf(run) << printed_.err;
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

  // The test's own time limit ends a wait that is in vain.
  static void Await(const std::function<bool()>& condition) {
    while (!condition()) usleep(2000);
  }

  bool IsStatic() const { return box_.Run({"ldd", BuiltProgram()}).exit_code != 0; }
  bool Exists(std::string_view name) const { return access(box_.Path(name).c_str(), F_OK) == 0; }
  bool Lives(const std::string& pid_file) const {
    return kill(std::stoi(box_.Read(pid_file)), 0) == 0;
  }

  // Returns its path, from the sandbox.
  std::string Script(const std::string& name, const std::string& body) const {
    chmod(box_.Path(box_.Write(name, "#!/bin/sh\n" + body + '\n')).c_str(), 0700);
    return "./" + name;
  }

  Sandbox box_;
  Printed printed_;
};

}  // namespace perfrig
