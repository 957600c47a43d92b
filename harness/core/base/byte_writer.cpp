#include "harness/core/base/byte_writer.h"

namespace perfrig {

void ByteWriter::WriteBytes(Bytes bytes) {
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

void ByteWriter::WriteZeros(size_t count) { bytes_.resize(bytes_.size() + count); }

void ByteWriter::WriteCString(std::string_view text, size_t alignment) {
  WriteBytes(AsBytes(text));
  WriteZeros(AlignUp(text.size() + 1, alignment) - text.size());
}

void ByteWriter::Truncate(size_t size) { bytes_.resize(size); }

}  // namespace perfrig
