#include "harness/core/analysis/frame_filler.h"

#include <cstring>

#include "harness/core/base/byte_cursor.h"

namespace perfrig {
namespace {

// Past this, the texts of frames are dropped and made anew, so memory does not grow with the input.
constexpr size_t kMostText = size_t{6} << 20;
// How many gaps early a frame's text is asked for. Its slot is asked for twice as early.
constexpr size_t kGapsAhead = 8;

// All addresses outside any map are alike.
AddressKey KeyOf(const GappedText::Gap& gap) {
  const bool in_stack = gap.place != FramePlace::kAlone;
  return AddressKey::Of(gap.dso ? gap.offset : FileOffset{}, gap.object,
                        gap.fields.bits() << 2 | in_stack << 1 | gap.with_inlines);
}

}  // namespace

FrameFiller::FrameFiller(FrameFormat format, TextSink& out) : format_(format), out_(out) {
  texts_.reserve(2 * kMostText);
}

FrameFiller::TextSpan FrameFiller::Learn(const Gap& gap) {
  if (texts_.size() > kMostText) {
    texts_.clear();
    known_.Clear();
  }
  const auto add = [&](const CodeFrame& frame) {
    const size_t start = texts_.append(sizeof(uint32_t), '\0').size();
    format_.append_rest(frame, gap.fields, gap.place != FramePlace::kAlone, texts_);
    const uint32_t size = texts_.size() - start;
    std::memcpy(&texts_[start - sizeof size], &size, sizeof size);
  };
  const uint32_t start = texts_.size();
  const Symbol* symbol = gap.dso && NeedsSymbol(gap) ? gap.dso->FindSymbol(gap.offset) : nullptr;
  const Location location = {gap.address, gap.offset, gap.dso, symbol, gap.mode};
  gap.with_inlines ? ForEachInlined(location, add) : add({location});
  return known_.Put(KeyOf(gap), {start, static_cast<uint32_t>(texts_.size() - start)});
}

inline FrameFiller::TextSpan FrameFiller::Recall(const Gap& gap) {
  const TextSpan* span = known_.Find(KeyOf(gap));
  return span ? *span : Learn(gap);
}

// GCC drops a call to a function that only prefetches, unless it is inlined first.
[[gnu::always_inline]] inline void FrameFiller::PrefetchText(const Gap& gap) const {
  if (const TextSpan* span = known_.Find(KeyOf(gap))) {
    __builtin_prefetch(texts_.data() + span->start);
    __builtin_prefetch(texts_.data() + span->start + span->size - 1);
  }
}

inline void FrameFiller::PrintFrames(const Gap& gap) {
  const TextSpan span = Recall(gap);
  ByteCursor texts(AsBytes({texts_.data() + span.start, span.size}), ByteOrder::native);
  for (FramePlace place = gap.place; texts.remaining() > 0; place = FramePlace::kLaterInStack) {
    format_.print_start(gap.address, place, out_);
    out_.Append(AsText(texts.ReadBytes(texts.Read<uint32_t>())));
  }
}

void FrameFiller::Print(const GappedText& gapped) {
  const std::string_view text = gapped.text;
  const std::span<const Gap> gaps = gapped.gaps;
  size_t printed = 0;
  for (size_t i = 0; i < gaps.size(); ++i) {
    if (i + 2 * kGapsAhead < gaps.size()) {
      known_.Prefetch(KeyOf(gaps[i + 2 * kGapsAhead]));
      PrefetchText(gaps[i + kGapsAhead]);
    }
    if (gaps[i].position > printed) out_.Append(text.substr(printed, gaps[i].position - printed));
    printed = gaps[i].position;
    PrintFrames(gaps[i]);
  }
  out_.Append(text.substr(printed));
}

void FrameFiller::Prepare(const GappedText& gapped) {
  for (const Gap& gap : gapped.gaps) {
    if (gap.mode != CpuMode::kKernel) Recall(gap);
  }
}

}  // namespace perfrig
