// Builds recordings byte by byte for tests, from the format's documentation. It shares no code and
// no constant with the writer or the reader, so that a mistake in those cannot cancel out.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perfrig::example {

// Bits of attr.sample_type, and of the attr's flags.
inline constexpr uint64_t kIp = 1, kTid = 2, kTime = 4, kRead = 16, kChain = 32, kId = 64;
inline constexpr int kInherit = 1, kSampleIdAll = 18, kDeferCallchain = 38;

struct AttrSpec {
  std::vector<uint64_t> ids;
  uint64_t sample_type = kIp | kTid | kTime | kId;
  uint64_t read_format = 0;
  std::vector<int> flags = {kSampleIdAll};
  uint32_t type = 1;
  uint64_t config = 0;
  uint32_t size = 128;
};

struct Builder {
  std::string Number(uint64_t value, size_t size) const {
    std::string bytes(size, '\0');
    for (size_t i = 0; i < size; ++i)
      bytes[big_endian ? size - 1 - i : i] = static_cast<char>(value >> 8 * i);
    return bytes;
  }
  std::string U32(uint64_t value) const { return Number(value, 4); }
  std::string Words(const std::vector<uint64_t>& values) const {
    std::string bytes;
    for (const uint64_t value : values) bytes += Number(value, 8);
    return bytes;
  }
  static std::string Padded(std::string text, size_t size) {
    text.resize(size);
    return text;
  }
  std::string Text(const std::string& text) const { return U32(64) + Padded(text, 64); }

  std::string Record(uint32_t type, const std::string& body = "", uint16_t misc = 0) const {
    return U32(type) + Number(misc, 2) + Number(body.size() + 8, 2) + body;
  }
  std::string Round() const { return Record(68); }
  // With the default sample_type, and then `more`.
  std::string Sample(uint64_t time, uint64_t id = 0, const std::vector<uint64_t>& more = {},
                     uint32_t tid = 7, uint64_t ip = 0x1000) const {
    return Record(9, Words({ip}) + U32(7) + U32(tid) + Words({time, id}) + Words(more), 2);
  }
  std::string Trailer(uint64_t time, uint64_t id = 0, uint32_t tid = 7) const {
    return U32(7) + U32(tid) + Words({time, id});
  }
  std::string Mmap(uint64_t start, uint64_t size, uint64_t time = 0) const {
    return Record(1, U32(7) + U32(7) + Words({start, size, 0}) + Padded("/a", 8) + Trailer(time),
                  2);
  }

  std::string Attr(const AttrSpec& attr) const {
    uint64_t flags = 0;
    for (const int bit : attr.flags) flags |= uint64_t{1} << (big_endian ? 63 - bit : bit);
    return Padded(U32(attr.type) + U32(attr.size) +
                      Words({attr.config, 1000, attr.sample_type, attr.read_format, flags}),
                  attr.size);
  }

  std::string Pipe(const std::vector<AttrSpec>& attrs, const std::string& records) const {
    std::string bytes = Magic() + Words({16});
    for (const AttrSpec& attr : attrs) bytes += Record(64, Attr(attr) + Words(attr.ids));
    return bytes + records;
  }

  std::string File(const std::vector<AttrSpec>& attrs, const std::string& records,
                   const std::map<int, std::string>& features = {}) const {
    std::string ids;
    std::string table;
    for (const AttrSpec& attr : attrs) {
      table += Attr(attr) + Words({104 + ids.size(), 8 * attr.ids.size()});
      ids += Words(attr.ids);
    }
    const uint64_t data = 104 + ids.size() + table.size();
    std::vector<uint64_t> bitmap(4);
    std::string sections;
    std::string contents;
    for (const auto& [number, content] : features) {
      bitmap[number / 64] |= uint64_t{1} << number % 64;
      sections +=
          Words({data + records.size() + 16 * features.size() + contents.size(), content.size()});
      contents += content;
    }
    return Magic() +
           Words({104, attrs.at(0).size + 16U, 104 + ids.size(), table.size(), data, records.size(),
                  0, 0}) +
           Words(bitmap) + ids + table + records + sections + contents;
  }

  std::string Magic() const { return big_endian ? "2ELIFREP" : "PERFILE2"; }

  // A zstd frame that never ends, as perf's does not, of blocks that are stored as they are.
  static std::string ZstdStart() { return {"\x28\xb5\x2f\xfd\x00\x38", 6}; }
  static std::string ZstdBlock(const std::string& bytes) {
    return Builder().Number(bytes.size() << 3, 3) + bytes;
  }

  bool big_endian = false;
};

}  // namespace perfrig::example
