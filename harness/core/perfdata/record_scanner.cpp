#include "harness/core/perfdata/record_scanner.h"

#include <unistd.h>

#include "harness/core/abi/framing.h"
#include "harness/core/base/byte_cursor.h"
#include "harness/core/base/file_descriptor.h"

namespace perfrig {
namespace {

using enum Damage::Kind;

// A huge page: one fault may map that much, so dropping less would not last.
constexpr uintptr_t kMappedStep = uintptr_t{2} << 20;

const std::byte* AlignDown(const std::byte* at, uintptr_t alignment) {
  return at - reinterpret_cast<uintptr_t>(at) % alignment;
}

}  // namespace

RecordScanner::RecordScanner(RecordInput input, ByteOrder order, RecordMemory& memory)
    : input_(std::move(input)),
      order_(order),
      memory_(memory),
      window_(input_.bytes.first(0)),
      window_end_(input_.offset),
      resident_(AlignDown(input_.bytes.data(), getpagesize())) {}

const std::byte* RecordScanner::NextSlowly() {
  while (!ended_) {
    if (window_.size() >= sizeof(RecordHeader)) {
      const size_t size = RecordHeader::At(window_.data(), order_).size;
      if (size < sizeof(RecordHeader)) {
        Take(0);
        Stop(kFraming, fmt::format("a record has size {}, less than its header", size), offset_);
        break;
      }
      if (size <= window_.size()) {
        const std::byte* record = Take(size);
        return Unwrap(RecordView::Of({record, size}, order_)) ? record : nullptr;
      }
    }
    if (!Extend() && !ended_) End();
  }
  return nullptr;
}

// Deals with the records that hold or announce more than their own fields.
bool RecordScanner::Unwrap(const RecordView& record) {
  const bool compressed = IsCompressed(record.type);
  const bool aux = record.type == RecordType::kAuxtrace;
  if (!compressed && !aux && record.type != RecordType::kHeaderTracingData) return true;
  const std::string_view name = RecordTypeName(record.type);
  if (expanding_) return Stop(kFraming, fmt::format("a compressed {} record", name), offset_);
  if (compressed) return StartExpanding(record);
  ByteCursor in(record.body, order_);
  const uint64_t size = aux ? in.Read<uint64_t>() : in.Read<uint32_t>();
  if (!in.ok()) return Stop(kFraming, fmt::format("a {} record has no size", name), offset_);
  payload_.clear();
  if (!aux && size > sizeof(uint32_t) && size <= in.remaining()) {
    payload_ = AsText(in.ReadBytes(size));  // simpleperf puts it inside the record.
    return true;
  }
  return PassPayload(size, aux ? nullptr : &payload_);
}

bool RecordScanner::StartExpanding(const RecordView& record) {
  ByteCursor in(record.body, order_);
  const bool padded = record.type == RecordType::kCompressed2;
  const Bytes compressed = in.ReadBytes(padded ? in.Read<uint64_t>() : in.remaining());
  if (!in.ok()) return Stop(kCompression, "a COMPRESSED2 record is shorter than its data", offset_);
  if (!decompressor_) decompressor_.emplace();
  decompressor_->Feed(compressed);
  std::swap(window_, other_window_);
  expanding_ = true;
  return true;
}

bool RecordScanner::PassPayload(uint64_t size, std::string* copy) {
  while (true) {
    const size_t at_hand = std::min<uint64_t>(size, window_.size());
    if (copy != nullptr) *copy += AsText(window_.first(at_hand));
    window_ = window_.subspan(at_hand);
    size -= at_hand;
    if (size == 0) return true;
    if (ExtendInput()) continue;
    if (ended_) return false;
    if (input_.cut) return Stop(input_.cut->kind, input_.cut->error.message, offset_);
    return Stop(input_.sized ? kFraming : kTruncated,
                fmt::format("truncated: the last {} bytes of a record's payload are missing", size),
                offset_);
  }
}

bool RecordScanner::Extend() { return expanding_ ? ExtendExpanded() : ExtendInput(); }

bool RecordScanner::ExtendExpanded() {
  const Result<size_t> size = decompressor_->Expand(expanded_.Space(window_, memory_));
  if (!size) return Stop(kCompression, size.error().message, offset_);
  expanded_.Commit(window_, *size);
  if (*size == 0) {
    // What is left is the start of a record that the next compressed one completes.
    std::swap(window_, other_window_);
    expanding_ = false;
  }
  return true;
}

bool RecordScanner::ExtendInput() {
  size_t added = 0;
  if (input_.fd >= 0) {
    const Result<size_t> size = ReadSome(input_.fd, read_.Space(window_, memory_));
    if (!size) return Stop(kUnreadable, size.error().message, window_end_);
    added = *size;
    read_.Commit(window_, added);
  } else {
    const std::byte* passed = AlignDown(window_.data(), kMappedStep);
    if (input_.mapped && passed > resident_) {
      memory_.Retire(Bytes(std::exchange(resident_, passed), passed));
    }
    added = std::min<size_t>(kMappedStep / 4, input_.bytes.size() - (window_end_ - input_.offset));
    window_ = {window_.data(), window_.size() + added};
  }
  window_end_ += added;
  return added > 0;
}

void RecordScanner::End() {
  const uint64_t whole = window_end_ - window_.size();
  if (input_.cut) {
    Stop(input_.cut->kind, input_.cut->error.message, whole);
  } else if (!window_.empty() && input_.sized) {
    Stop(kFraming, "a record runs past the end of the data section", whole);
  } else if (!window_.empty()) {
    Stop(kTruncated, "truncated: the input ends inside a record", whole);
  } else if (!other_window_.empty()) {
    Stop(kTruncated, "truncated: the compressed data ends inside a record", whole);
  }
  ended_ = true;
}

bool RecordScanner::Stop(Damage::Kind kind, std::string message, uint64_t offset) {
  damage_ = {kind, {std::move(message), offset}};
  window_ = {};
  ended_ = true;
  return false;
}

}  // namespace perfrig
