#include "harness/core/perfdata/zstd_stream.h"

#include <zstd.h>

namespace perfrig {

Compressor::Compressor(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
}

Result<std::vector<std::byte>> Compressor::Compress(Bytes bytes) {
  std::vector<std::byte> compressed;
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  for (size_t left = 1; left != 0;) {
    const size_t used = compressed.size();
    compressed.resize(used + ZSTD_compressBound(bytes.size()));
    ZSTD_outBuffer out{compressed.data(), compressed.size(), used};
    left = ZSTD_compressStream2(context_.get(), &out, &in, ZSTD_e_flush);
    if (ZSTD_isError(left) != 0) return Fail("zstd: {}", ZSTD_getErrorName(left));
    compressed.resize(out.pos);
  }
  return compressed;
}

Decompressor::Decompressor() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {}

void Decompressor::Feed(Bytes compressed) {
  input_ = compressed;
  budget_ += compressed.size() * kLargestRatio;
}

Result<size_t> Decompressor::Expand(std::span<std::byte> space) {
  ZSTD_outBuffer out{space.data(), space.size(), 0};
  while (out.pos == 0 && (!input_.empty() || !drained_)) {
    ZSTD_inBuffer in{input_.data(), input_.size(), 0};
    const size_t hint = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(hint) != 0) return Fail("zstd: {}", ZSTD_getErrorName(hint));
    input_ = input_.subspan(in.pos);
    drained_ = out.pos < out.size;
  }
  if (out.pos > budget_) {
    return Fail("the records expand past the limit of {} times their size", kLargestRatio);
  }
  budget_ -= out.pos;
  return out.pos;
}

}  // namespace perfrig
