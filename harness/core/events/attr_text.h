// An attr's fields by name, as `perf evlist -v` and `perf report --header` print them.
#pragma once

#include <string>
#include <vector>

#include "harness/core/abi/attr.h"

namespace perfrig {

struct AttrField {
  std::string_view name;   // As the kernel's header has it: "sample_period", "config1".
  std::string_view label;  // As perf prints it: "{ sample_period, sample_freq }".
  uint64_t value = 0;
  std::string text;  // "4000", "0x10" or "IP|TID".
};

// Every field, zero or not, in perf's order.
std::vector<AttrField> AttrFields(const Attr& attr);

// "type=1 size=136 sample_type=IP|TID disabled=1": the type, and the fields that are not zero.
std::string AttrText(const Attr& attr);

// The kernel's name for a hardware, software or cache config: "PERF_COUNT_SW_DUMMY". Else empty.
std::string ConfigSymbol(const Attr& attr);

}  // namespace perfrig
