// The half of `script` that needs symbols but no maps, and so can run behind the machine, on
// another thread. It gets text with gaps, and prints it with a frame in each.

#pragma once

#include <string>
#include <vector>

#include "harness/core/analysis/code_frame.h"
#include "harness/core/analysis/script_fields.h"
#include "harness/core/analysis/text_sink.h"
#include "harness/core/machine/address_cache.h"

namespace perfrig {

enum class FramePlace : uint8_t { kAlone, kFirstInStack, kLaterInStack };

// How an output format prints one function of a stack, or the sampled instruction itself.
struct FrameFormat {
  // Up to the end of the address.
  void (*print_start)(Address address, FramePlace place, TextSink& out);
  // The rest, which is the same wherever the object is mapped.
  void (*append_rest)(const CodeFrame& frame, ScriptFields fields, bool in_stack,
                      std::string& text);
};

struct GappedText {
  struct Gap {
    Address address;
    FileOffset offset;
    Dso* dso;
    uint32_t object;    // The number of `dso` plus one, or zero.
    uint32_t position;  // In the text.
    ScriptFields fields;
    CpuMode mode;
    FramePlace place;
    bool with_inlines;
  };

  std::string text;
  std::vector<Gap> gaps;
};

class FrameFiller {
 public:
  FrameFiller(FrameFormat format, TextSink& out);

  void Print(const GappedText& gapped);
  // Reads what Print() will need of all objects but the kernel's.
  void Prepare(const GappedText& gapped);

 private:
  using Gap = GappedText::Gap;
  // In `texts_`: for each function at an offset, the size of its text and then that text.
  struct TextSpan {
    uint32_t start;
    uint32_t size;
  };

  TextSpan Recall(const Gap& gap);
  TextSpan Learn(const Gap& gap);
  void PrefetchText(const Gap& gap) const;
  void PrintFrames(const Gap& gap);

  const FrameFormat format_;
  TextSink& out_;
  AddressCache<TextSpan> known_;
  std::string texts_;
};

// Whether the frame shows anything that depends on its symbol.
inline bool NeedsSymbol(const GappedText::Gap& gap) {
  return gap.with_inlines || gap.fields.Has(ScriptField::kSymbol | ScriptField::kSourceLine);
}

}  // namespace perfrig
