#include "harness/core/analysis/text_sink.h"

#include <unistd.h>

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

#include "harness/core/base/file_descriptor.h"

namespace perfrig {
namespace {

// What a pipe holds, and small enough to stay in the cache.
constexpr size_t kBufferSize = size_t{64} << 10;
constexpr size_t kWidestNumber = 32;

}  // namespace

TextSink::TextSink(Drain drain)
    : drain_(std::move(drain)), buffer_(kBufferSize), at_(buffer_.data()) {}

TextSink TextSink::ToStandardOutput() {
  return TextSink([](std::string_view text) {
    return InContext("standard output", WriteAll(STDOUT_FILENO, text));
  });
}

TextSink TextSink::ToString(std::string& text) {
  return TextSink([&text](std::string_view more) -> Result<void> {
    text += more;
    return {};
  });
}

void TextSink::AppendLong(std::string_view text) {
  while (text.size() > room()) {
    const size_t fitting = room();
    Append(text.substr(0, fitting));
    text.remove_prefix(fitting);
    std::ignore = Flush();
  }
  Append(text);
}

void TextSink::AppendSpaces(size_t count) {
  constexpr std::string_view kSpaces = "                                ";
  for (; count > kSpaces.size(); count -= kSpaces.size()) Append(kSpaces);
  Append(kSpaces.substr(0, count));
}

void TextSink::AppendLeft(std::string_view text, size_t width) {
  Append(text);
  if (text.size() < width) AppendSpaces(width - text.size());
}

void TextSink::AppendRight(std::string_view text, size_t width) {
  if (text.size() < width) AppendSpaces(width - text.size());
  Append(text);
}

void TextSink::AppendDecimal(uint64_t value, size_t width, char fill) {
  if (room() < kWidestNumber) std::ignore = Flush();
  // Copies of a fixed size are much quicker than exact ones.
  std::array<char, 3 * kWidestNumber> text;
  text.fill(fill);
  char* const digits = text.data() + kWidestNumber;
  const char* const end = std::to_chars(digits, digits + kWidestNumber, value).ptr;
  const size_t size = std::max<size_t>(end - digits, width);
  std::memcpy(at_, end - size, kWidestNumber);
  at_ += size;
}

Result<void> TextSink::Flush() {
  const std::string_view text(buffer_.data(), std::exchange(at_, buffer_.data()));
  if (ok() && !text.empty()) status_ = drain_(text);
  return status_;
}

void WriteHexDigits(uint64_t value, char* digits) {
  for (size_t i = kHexDigits; i > 0; value >>= 4) digits[--i] = "0123456789abcdef"[value & 15];
}

void AppendHex(std::string& text, uint64_t value, size_t width, char fill) {
  std::array<char, kHexDigits> digits;
  WriteHexDigits(value, digits.data());
  const size_t size = (std::bit_width(value | 1) + 3) / 4;
  if (size < width) text.append(width - size, fill);
  text.append(digits.end() - size, size);
}

std::string JsonString(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::all_of(text.begin(), text.end(), is_plain)) return '"' + std::string(text) + '"';
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string SizeText(uint64_t bytes) {
  std::string_view units = "BKMG";
  for (; bytes >= 2048 && units.size() > 1; bytes /= 1024) units.remove_prefix(1);
  return fmt::format("{}{}", bytes, units.front());
}

}  // namespace perfrig
