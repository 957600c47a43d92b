#include "harness/suite/subject.h"

#include <bit>

#include "harness/core/base/text.h"

namespace perfrig {
namespace {

constexpr std::array<std::string_view, kEverySubject.size()> kNames = {"core", "mock", "perf",
                                                                       "kernel", "tool"};

}  // namespace

std::string_view SubjectName(Subject subject) { return kNames.at(std::countr_zero(Raw(subject))); }

Result<Subject> ParseSubject(std::string_view name) {
  for (const Subject subject : kEverySubject) {
    if (SubjectName(subject) == name) return subject;
  }
  return Fail("{}", UnknownWordMessage("subject", name, {kNames.begin(), kNames.end()}));
}

}  // namespace perfrig
