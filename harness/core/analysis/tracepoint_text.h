// A tracepoint sample's fields, as `perf script -F trace` prints them.
#pragma once

#include <functional>
#include <memory>

#include "harness/core/abi/sample.h"
#include "harness/core/perfdata/metadata.h"

namespace perfrig {

struct KernelFunction {
  std::string name;
  Address start{};
};

class TracepointText {
 public:
  // Names the addresses that a format prints with %ps or %pS. Without a name they stay numbers.
  using FunctionFinder = std::function<std::optional<KernelFunction>(Address)>;

  // Does no work until it meets a tracepoint. `metadata` must outlive it.
  explicit TracepointText(const Metadata& metadata, FunctionFinder find_function = {});
  ~TracepointText();

  // Such as "prev_comm=work prev_pid=98 ...". Empty if the event is no tracepoint or the recording
  // lacks its format. The text lasts until the next call.
  std::string_view Of(const Event& event, const Sample& sample);
  // Call it when the finder may have new answers.
  void ForgetFunctions() { ++generation_; }

 private:
  class Printer;

  const Metadata& metadata_;
  FunctionFinder find_function_;
  std::unique_ptr<Printer> printer_;
  uint64_t generation_ = 0;
};

}  // namespace perfrig
