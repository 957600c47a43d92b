#include "harness/core/symbols/build_id.h"

#include <absl/strings/escaping.h>
#include <elf.h>

#include "harness/core/abi/records.h"
#include "harness/core/base/byte_cursor.h"

namespace perfrig {

BuildId BuildId::FromNotes(std::string_view notes) {
  ByteCursor cursor(AsBytes(notes), ByteOrder::native);
  while (cursor.remaining() > 0) {
    const auto name_size = cursor.Read<uint32_t>();
    const auto size = cursor.Read<uint32_t>();
    const auto type = cursor.Read<uint32_t>();
    const std::string_view name = cursor.ReadText(AlignUp(name_size, 4));
    const std::string_view content = AsText(cursor.ReadBytes(AlignUp(size, 4)));
    if (name == ELF_NOTE_GNU && type == NT_GNU_BUILD_ID) return BuildId(content.substr(0, size));
  }
  return {};
}

std::string BuildId::ToHex() const { return absl::BytesToHexString(bytes_); }

std::string BuildId::ToPath() const { return empty() ? "" : ToHex().insert(2, "/"); }

bool BuildId::Admits(const BuildId& actual) const {
  const auto as_recorded = [](std::string bytes) {
    bytes.resize(Mmap2Record::kLongestBuildId);
    return bytes;
  };
  return empty() || as_recorded(bytes_) == as_recorded(actual.bytes_);
}

}  // namespace perfrig
