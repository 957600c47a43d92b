// Runs a case's body as a GoogleTest test, so that assertions, matchers and mocks all count.
#pragma once

#include <functional>

#include "harness/suite/case_result.h"

namespace perfrig {

// Call once, before forking the cases' processes.
void PrepareGoogleTest();

// Runs the body and calls `on_failure` as each assertion fails, so that a later crash loses none.
// An exception is a failure. GoogleTest allows this once in a process.
void RunAsGoogleTest(const std::function<void(CaseContext&)>& body, CaseContext& context,
                     const std::function<void(CaseFailure)>& on_failure);

}  // namespace perfrig
