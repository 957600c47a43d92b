// What a histogram can group and order by, under the names of `perf report --sort`.
#pragma once

#include <absl/container/node_hash_set.h>

#include "harness/core/analysis/code_frame.h"

namespace perfrig {

// Equal texts get equal pointers, which last as long as the pool.
class TextPool {
 public:
  const std::string* Intern(std::string_view text) {
    return &*texts_.emplace(absl::string_view(text.data(), text.size())).first;
  }

 private:
  absl::node_hash_set<std::string> texts_;
};

// Values are ordered by number, then by text. The text, if there is one, is what is shown.
struct KeyValue {
  uint64_t number = 0;
  const std::string* text = nullptr;
  bool operator==(const KeyValue&) const = default;
};

// What a key's value is taken from.
struct KeySource {
  const ThreadSample& sampled;
  Machine& machine;
  TextPool& texts;
  std::string_view trace;  // A tracepoint's text, if a key needs it.
};

struct SortKey {
  enum class Kind : uint8_t {
    // These depend on the frame, so with children one sample has many values.
    kDso,
    kSymbol,
    kSourceLine,
    // These have `value_of`.
    kComm,
    kThread,
    kCpu,
    kTrace,
    kDataSymbol,
    kPlain,
    kSummed,  // Shown as its value times the number of samples.
  };

  std::string_view name;
  std::string_view header;
  Kind kind = Kind::kPlain;
  KeyValue (*value_of)(const KeySource&) = nullptr;
  size_t least_width = 0;
};
using SortKeys = std::vector<const SortKey*>;

// From a list such as "comm,dso,sym". As in perf, the start of a name will do.
Result<SortKeys> ParseSortKeys(std::string_view text);

bool HasKey(const SortKeys& keys, SortKey::Kind kind);

// The "k" of "[k] schedule".
char ModeLetter(CpuMode mode);

// "[.] main". The frame has a symbol.
std::string SymbolText(const CodeFrame& frame);
// "[.] 0x00000000000012ab".
std::string AddressText(CpuMode mode, uint64_t address);
inline constexpr size_t kAddressTextSize = 22;

// "4K", or "N/A" for zero.
std::string PageSizeText(uint64_t size);

}  // namespace perfrig
