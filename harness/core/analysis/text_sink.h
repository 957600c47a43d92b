// Buffered text output, with the few printf conversions that hot loops need.
#pragma once

#include <cstring>
#include <functional>
#include <vector>

#include "harness/core/base/result.h"

namespace perfrig {

// After a failed write it drops all text, so a writer need only check ok() now and then.
class TextSink {
 public:
  using Drain = std::function<Result<void>(std::string_view)>;

  explicit TextSink(Drain drain);
  TextSink(const TextSink&) = delete;
  static TextSink ToStandardOutput();
  // Appends to `text`, which must outlive the sink.
  static TextSink ToString(std::string& text);

  void Append(std::string_view text) {
    if (text.size() > room()) [[unlikely]]
      return AppendLong(text);
    at_ = std::copy(text.begin(), text.end(), at_);
  }
  void Append(char c) { Append({&c, 1}); }
  void AppendSpaces(size_t count);
  // As "%-*s" and "%*s".
  void AppendLeft(std::string_view text, size_t width);
  void AppendRight(std::string_view text, size_t width);
  // As "%*lu", or with a fill of '0' as "%0*lu". The width is at most 32.
  void AppendDecimal(uint64_t value, size_t width = 0, char fill = ' ');
  // As "%*lx". The width is at most 16.
  void AppendHex(uint64_t value, size_t width = 0);

  // How much is yet to be drained.
  size_t buffered() const { return at_ - buffer_.data(); }
  bool ok() const { return status_.has_value(); }
  // Gives the first error that any write met.
  Result<void> Flush();

 private:
  size_t room() const { return buffer_.data() + buffer_.size() - at_; }
  void AppendLong(std::string_view text);
  char* AppendPadding(size_t digits, size_t width, char fill);

  Drain drain_;
  std::vector<char> buffer_;
  char* at_;
  Result<void> status_;
};

inline constexpr size_t kHexDigits = 16;

// Writes all of them, with leading zeros.
void WriteHexDigits(uint64_t value, char* digits);

// As "%*lx", or with a fill of '0' as "%0*lx".
void AppendHex(std::string& text, uint64_t value, size_t width = 0, char fill = ' ');

// Quoted and escaped. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

// "512B" or "4K", in perf's way: up to 2047 of a unit.
std::string SizeText(uint64_t bytes);

}  // namespace perfrig
