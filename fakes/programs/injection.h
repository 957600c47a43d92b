// A call that the mock kernel is told to refuse.
#pragma once

#include "fakes/preload/protocol.h"
#include "harness/core/abi/attr.h"

namespace perfrig {

// "open", "read", "ioctl", "mmap"...
std::string_view CallName(preload::Call call);

class Injection {
 public:
  // CALL[:FIELD]=ERRNO[@N], such as "mmap=ENOMEM", "read=EINTR@2" or "open:precise_ip=EOPNOTSUPP".
  // FIELD limits it to events whose attr has that field set; "sample_type.WEIGHT" names one bit.
  // N limits it to the Nth call that matches.
  static Result<Injection> Parse(std::string_view text);

  // The errno to fail with, or zero. `attr` is null for a call that is about no event.
  int Apply(preload::Call call, const Attr* attr);

 private:
  bool Matches(const Attr* attr) const;

  preload::Call call_{};
  std::string field_;
  std::string bit_;
  int error_number_ = 0;
  uint64_t nth_ = 0;  // Zero: every one.
  uint64_t matched_ = 0;
};

}  // namespace perfrig
