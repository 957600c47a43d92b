#include "harness/core/analysis/histogram_entry.h"

namespace perfrig {
namespace {

using enum SortKey::Kind;

// Null, for unknown, comes last.
std::strong_ordering CompareTexts(const std::string* a, const std::string* b) {
  if (a == b) return std::strong_ordering::equal;
  return a && b ? *a <=> *b : !a <=> !b;
}

const std::string* DsoName(const EntryLabel& label) {
  const Dso* dso = label.frame.location.dso;
  return dso ? &dso->short_name() : nullptr;
}

std::strong_ordering CompareKey(const SortKey& key, size_t index, const EntryLabel& a,
                                const EntryLabel& b) {
  if (key.kind == kDso) return CompareTexts(DsoName(a), DsoName(b));
  if (key.kind == kSourceLine) return CompareTexts(a.source_line, b.source_line);
  if (key.kind == kSymbol) {
    return std::pair(!a.frame.location.symbol, a.frame.function()) <=>
           std::pair(!b.frame.location.symbol, b.frame.function());
  }
  const KeyValue& left = a.sample_key->values[index];
  const KeyValue& right = b.sample_key->values[index];
  if (left.number == right.number) return CompareTexts(left.text, right.text);
  return static_cast<int64_t>(left.number) <=> static_cast<int64_t>(right.number);
}

// Between functions of one name.
std::strong_ordering ComparePlaces(const EntryLabel& a, const EntryLabel& b) {
  const Location& left = a.frame.location;
  const Location& right = b.frame.location;
  if (!left.symbol) return std::strong_ordering::equal;
  const std::strong_ordering by_dso = CompareTexts(DsoName(a), DsoName(b));
  return by_dso != 0 ? by_dso : left.symbol->start <=> right.symbol->start;
}

}  // namespace

std::string KeyText(const SortKeys& keys, size_t index, const HistogramEntry& entry) {
  const EntryLabel& label = *entry.label;
  const KeyValue& value = label.sample_key->values[index];
  switch (keys[index]->kind) {
    case kDso:
      return DsoName(label) ? *DsoName(label) : "[unknown]";
    case kSymbol:
      return label.has_addresses ? AddressText(label.frame.location.mode, Raw(entry.address))
                                 : SymbolText(label.frame);
    case kSourceLine:
      return *label.source_line;
    case kThread:
      return fmt::format("{}:{}", static_cast<int32_t>(value.number),
                         label.sample_key->thread->comm());
    case kCpu:
      return Cpu{static_cast<int32_t>(value.number)} == Cpu::kNone
                 ? "-001"
                 : fmt::format("{:03}", value.number);
    case kSummed:
      return std::to_string(value.number * entry.samples);
    default:
      return value.text ? *value.text : std::to_string(value.number);
  }
}

std::strong_ordering CompareKeys(const SortKeys& keys, const HistogramEntry& a,
                                 const HistogramEntry& b) {
  const std::strong_ordering by_label = CompareLabels(keys, *a.label, *b.label);
  return by_label != 0 ? by_label : a.address <=> b.address;
}

std::strong_ordering CompareLabels(const SortKeys& keys, const EntryLabel& a, const EntryLabel& b) {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (const auto order = CompareKey(*keys[i], i, a, b); order != 0) return order;
  }
  return HasKey(keys, kSymbol) ? ComparePlaces(a, b) : std::strong_ordering::equal;
}

}  // namespace perfrig
