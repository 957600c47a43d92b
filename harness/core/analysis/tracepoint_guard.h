// libtraceevent trusts a format's offsets and a record's lengths, and both come from the recording.
// This tells which formats and records it can print without leaving a buffer or dividing by zero.
#pragma once

#include <optional>
#include <vector>

#include "harness/core/base/bytes.h"

struct tep_event;
struct tep_format_field;
struct tep_print_arg;

namespace perfrig {

class TracepointGuard {
 public:
  // A record is printed from a buffer of this size, with zeros after its own bytes. That holds any
  // 16-bit offset, plus a relative one, plus any length that Allows() lets through.
  static constexpr size_t kBufferSize = size_t{1} << 20;

  // Nothing if no record of this format is safe.
  static std::optional<TracepointGuard> For(tep_event& event);

  bool Allows(const std::byte* buffer) const;

 private:
  // A field that serves as a length or a divisor.
  struct Bound {
    tep_format_field* field;
    uint64_t least;
    uint64_t most;
  };

  bool Admit(const tep_print_arg* arg);
  bool Require(const tep_print_arg* arg, uint64_t least, uint64_t most);

  tep_event* event_ = nullptr;
  std::vector<Bound> bounds_;
};

}  // namespace perfrig
