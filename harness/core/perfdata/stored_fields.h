// The kinds of field that features and tool records are made of, for layouts in the manner of
// abi/wire_io.h. Unlike a kernel record's, they own what they read.
#pragma once

#include <string>

#include "harness/core/abi/wire_io.h"

namespace perfrig::stored {

// perf pads most text to a multiple of this.
inline constexpr size_t kTextAlignment = 64;

// Whether the fields that a later perf appended are there. They are always written.
inline bool HasMore(WireReader& io) { return io.cursor().remaining() > 0; }
inline bool HasMore(WireWriter& /*io*/) { return true; }

// Exactly `size` bytes.
inline void RawBytes(WireReader& io, std::string& bytes, uint64_t size) {
  bytes = AsText(io.cursor().ReadBytes(size));
}
inline void RawBytes(WireWriter& io, std::string_view bytes, uint64_t size) {
  io.Array(Blob(AsBytes(bytes)), size);
}

// Bytes to the end of the input.
inline void Rest(WireReader& io, std::string& bytes) {
  RawBytes(io, bytes, io.cursor().remaining());
}
inline void Rest(WireWriter& io, std::string_view bytes) { RawBytes(io, bytes, bytes.size()); }

// Text in a field of `size` bytes.
inline void FixedText(WireReader& io, std::string& text, uint64_t size) {
  text = io.cursor().ReadText(size);
}
inline void FixedText(WireWriter& io, std::string_view text, uint64_t size) {
  RawBytes(io, text.substr(0, size - 1), size);
}

// Text to the end of the input.
inline void FinalText(WireReader& io, std::string& text, size_t /*alignment*/) {
  FixedText(io, text, io.cursor().remaining());
}
inline void FinalText(WireWriter& io, std::string_view text, size_t alignment) {
  FixedText(io, text, AlignUp(text.size() + 1, alignment));
}

// Text after its padded length.
void Text(auto& io, auto& text) {
  FixedText(io, text, io.template Length<uint32_t>(AlignUp(text.size() + 1, kTextAlignment)));
}

// Elements after their number. Each takes at least `least_size` bytes.
template <typename Count>
void List(auto& io, auto& elements, size_t least_size, auto describe) {
  io.Resize(elements, io.template Length<Count>(elements.size()), least_size);
  for (auto& element : elements) describe(element);
}

void TextList(auto& io, auto& texts) {
  List<uint32_t>(io, texts, sizeof(uint32_t), [&](auto& text) { Text(io, text); });
}

// Words to the end of the input.
template <typename Io>
void FinalWords(Io& io, auto& words) {
  if constexpr (Io::kReads) words.resize(io.cursor().remaining() / sizeof(uint64_t));
  for (auto& word : words) io(word);
}

}  // namespace perfrig::stored
