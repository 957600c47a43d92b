#include "harness/core/analysis/text_sink.h"

#include <unistd.h>

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

#include "harness/core/base/bytes.h"
#include "harness/core/base/file_descriptor.h"

namespace perfrig {
namespace {

// What a pipe holds, and small enough to stay in the cache.
constexpr size_t kBufferSize = size_t{64} << 10;
constexpr size_t kWidestNumber = 32;

size_t HexDigitCount(uint64_t value) { return (std::bit_width(value | 1) + 3) / 4; }

size_t DecimalDigitCount(uint64_t value) {
  static constexpr auto kPowersOfTen = [] {
    std::array<uint64_t, 20> powers = {1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();
  // 1233 / 4096 is the logarithm of 2, so this is right or one too few.
  const size_t guess = std::bit_width(value | 1) * 1233 >> 12;
  return guess + ((value | 1) >= kPowersOfTen[guess] ? 1 : 0);
}

// Eight characters, worked out side by side in one word.
uint64_t HexDigitsOf(uint32_t value) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t nibbles = value;
  nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffff;
  nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ff;
  nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0f;
  const uint64_t letters = (nibbles + 6 * kEachByte) >> 4 & kEachByte;
  return Reorder(nibbles + '0' * kEachByte + letters * ('a' - '0' - 10), ByteOrder::big);
}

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

// Returns where the digits go. They may be written with more after them, since stores of a fixed
// size are much quicker than exact ones.
inline char* TextSink::AppendPadding(size_t digits, size_t width, char fill) {
  if (room() < 2 * kWidestNumber) [[unlikely]]
    std::ignore = Flush();
  std::memset(at_, fill, kWidestNumber);
  at_ += std::max(digits, width);
  return at_ - digits;
}

void TextSink::AppendRight(std::string_view text, size_t width) {
  if (text.size() < width && width <= kWidestNumber) {
    std::copy(text.begin(), text.end(), AppendPadding(text.size(), width, ' '));
    return;
  }
  if (text.size() < width) AppendSpaces(width - text.size());
  Append(text);
}

void TextSink::AppendDecimal(uint64_t value, size_t width, char fill) {
  char* const digits = AppendPadding(DecimalDigitCount(value), width, fill);
  std::to_chars(digits, at_, value);
}

void TextSink::AppendHex(uint64_t value, size_t width) {
  const size_t count = HexDigitCount(value);
  WriteHexDigits(value << 4 * (kHexDigits - count), AppendPadding(count, width, ' '));
}

Result<void> TextSink::Flush() {
  const std::string_view text(buffer_.data(), std::exchange(at_, buffer_.data()));
  if (ok() && !text.empty()) status_ = drain_(text);
  return status_;
}

void WriteHexDigits(uint64_t value, char* digits) {
  const std::array<uint64_t, 2> halves = {HexDigitsOf(value >> 32), HexDigitsOf(value)};
  std::memcpy(digits, halves.data(), sizeof halves);
}

void AppendHex(std::string& text, uint64_t value, size_t width, char fill) {
  std::array<char, kHexDigits> digits;
  WriteHexDigits(value, digits.data());
  const size_t size = HexDigitCount(value);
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
