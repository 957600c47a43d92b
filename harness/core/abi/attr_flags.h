// An attr's flags by name, for code that prints, parses or compares them all.
#pragma once

#include <array>
#include <string_view>

#include "harness/core/abi/attr.h"

namespace perfrig {

struct AttrFlag {
  uint64_t Get(const Attr& attr) const;
  void Set(Attr& attr, uint64_t value) const;

  std::string_view name;  // As the kernel's header has it.
  uint8_t bit = 0;
  uint8_t width = 1;
};

inline constexpr auto kAttrFlags = std::to_array<AttrFlag>({
    {"disabled", 0},
    {"inherit", 1},
    {"pinned", 2},
    {"exclusive", 3},
    {"exclude_user", 4},
    {"exclude_kernel", 5},
    {"exclude_hv", 6},
    {"exclude_idle", 7},
    {"mmap", 8},
    {"comm", 9},
    {"freq", 10},
    {"inherit_stat", 11},
    {"enable_on_exec", 12},
    {"task", 13},
    {"watermark", 14},
    {"precise_ip", 15, 2},
    {"mmap_data", 17},
    {"sample_id_all", 18},
    {"exclude_host", 19},
    {"exclude_guest", 20},
    {"exclude_callchain_kernel", 21},
    {"exclude_callchain_user", 22},
    {"mmap2", 23},
    {"comm_exec", 24},
    {"use_clockid", 25},
    {"context_switch", 26},
    {"write_backward", 27},
    {"namespaces", 28},
    {"ksymbol", 29},
    {"bpf_event", 30},
    {"aux_output", 31},
    {"cgroup", 32},
    {"text_poke", 33},
    {"build_id", 34},
    {"inherit_thread", 35},
    {"remove_on_exec", 36},
    {"sigtrap", 37},
    {"defer_callchain", 38},
    {"defer_output", 39},
});

}  // namespace perfrig
