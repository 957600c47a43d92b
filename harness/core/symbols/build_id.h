// The GNU build id, which ties a recording to one build of a binary.
#pragma once

#include <string>
#include <string_view>

namespace perfrig {

class BuildId {
 public:
  BuildId() = default;
  explicit BuildId(std::string_view bytes) : bytes_(bytes) {}
  // From a run of ELF notes in this host's byte order, such as /sys/kernel/notes.
  static BuildId FromNotes(std::string_view notes);

  bool empty() const { return bytes_.empty(); }
  const std::string& bytes() const { return bytes_; }
  std::string ToHex() const;
  // "ab/cdef...", as folders of debug files and perf's cache have it.
  std::string ToPath() const;

  // Whether a file with the id `actual` may stand for this recorded one. An empty id admits any.
  // A recording cuts long ids to 20 bytes, and an old one pads short ids with zeros.
  bool Admits(const BuildId& actual) const;

 private:
  std::string bytes_;
};

}  // namespace perfrig
