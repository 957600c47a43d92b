// The one zstd stream that runs through all of a file's COMPRESSED records.
#pragma once

#include <memory>

#include "harness/core/base/byte_writer.h"
#include "harness/core/base/result.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace perfrig {

class Compressor {
 public:
  explicit Compressor(int level);

  // The compressed form, complete in itself: it expands to all of `bytes` and no more.
  Result<std::vector<std::byte>> Compress(Bytes bytes);

 private:
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
};

class Decompressor {
 public:
  // The stream may expand to the allowance plus so many times its size. Real ones reach about 500.
  static constexpr uint64_t kAllowance = uint64_t{64} << 20;
  static constexpr uint64_t kLargestRatio = 2048;

  Decompressor();

  // The bytes must stay until Expand() returns zero.
  void Feed(Bytes compressed);
  // How many bytes it put in `space`; zero when it needs to be fed.
  Result<size_t> Expand(std::span<std::byte> space);

 private:
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  Bytes input_;
  bool drained_ = true;
  uint64_t budget_ = kAllowance;
};

}  // namespace perfrig
