// A cgroup for a case. Needs "cgroups".
#pragma once

#include "harness/core/base/file_descriptor.h"
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {

// It is left behind while tasks are in it, which a disposable kernel can bear.
class Cgroup {
 public:
  // `name` has to be unique within the case.
  explicit Cgroup(std::string_view name, const Cgroup* parent = nullptr);
  ~Cgroup();

  // From the hierarchy's root.
  const std::string& path() const { return path_; }
  uint64_t id() const;
  Target On(Cpu cpu) const;
  // Moves the task's process here.
  Task& Admit(Task& task) const;

 private:
  std::string path_;
  FileDescriptor folder_;
};

}  // namespace perfrig
