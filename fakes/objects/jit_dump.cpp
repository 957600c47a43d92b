#include "fakes/objects/jit_dump.h"

#include <elf.h>

#include "harness/core/base/byte_writer.h"

namespace perfrig {
namespace {

// As the jitdump specification has them.
constexpr uint32_t kMagic = 0x4a695444;
constexpr uint32_t kVersion = 1;
constexpr uint32_t kHeaderSize = 40;
constexpr uint32_t kPrefixSize = 16;
enum class Entry : uint32_t { kLoad, kMove, kLines };

void Append(Entry kind, uint64_t time, const ByteWriter& body, ByteWriter& file) {
  file.Write(Raw(kind));
  file.Write<uint32_t>(kPrefixSize + body.size());
  file.Write(time);
  file.WriteBytes(body.bytes());
}

ByteWriter LinesOf(const JitCode& code) {
  ByteWriter body;
  body.Write(code.start);
  body.Write<uint64_t>(code.lines.size());
  for (const FakeLine& line : code.lines) {
    body.Write(code.start + line.offset);
    body.Write(line.line);
    body.Write<uint32_t>(0);  // The discriminator.
    body.WriteCString(code.source);
  }
  return body;
}

ByteWriter PlaceOf(Pid pid, const JitCode& code) {
  ByteWriter body;
  body.Write(pid);
  body.Write(MainThreadOf(pid));
  body.Write(code.start);
  if (code.moved_from) body.Write(*code.moved_from);
  body.Write(code.start);
  body.Write<uint64_t>(code.size);
  body.Write(code.index);
  if (code.moved_from) return body;
  body.WriteCString(code.name);
  body.WriteZeros(code.size);
  return body;
}

}  // namespace

std::string JitDumpText(Pid pid, const std::vector<JitCode>& history) {
  ByteWriter file;
  for (const uint32_t word : {kMagic, kVersion, kHeaderSize, uint32_t{EM_X86_64}, 0U})
    file.Write(word);
  file.Write(pid);
  file.Write<uint64_t>(1);  // When the file was made.
  file.Write<uint64_t>(0);  // Flags: its times are on the recording's clock.
  for (const JitCode& code : history) {
    if (!code.lines.empty()) Append(Entry::kLines, code.time, LinesOf(code), file);
    Append(code.moved_from ? Entry::kMove : Entry::kLoad, code.time, PlaceOf(pid, code), file);
  }
  return std::string(AsText(file.bytes()));
}

}  // namespace perfrig
