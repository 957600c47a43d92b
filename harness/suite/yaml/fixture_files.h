// The fixtures of a run: those shipped inside the program, and the user's own.
#pragma once

#include <string>
#include <vector>

#include "harness/suite/yaml/yaml_node.h"

namespace perfrig {

// What a document declares. The key of that name tells; each kind has its own loader.
enum class FixtureKind : uint8_t {
  kSuite,       // "suite": cases.
  kMachine,     // "machine" without "suite": a fake machine.
  kHardware,    // "hardware" without "suite": a model for the mock kernel.
  kKnown,       // "known": defects of released kernels and perfs.
  kTolerances,  // "tolerances": how far a hardware counter may be off, and why.
  kAdapter,     // "adapter": how to drive another perf.data reader.
};

// In a suite, in a machine or on its own: one or more files to load as well.
inline constexpr std::string_view kIncludeKey = "include";

struct FixtureFile {
  std::string path;
  std::string text;
  bool shipped = false;
};

class FixtureFiles {
 public:
  // The shipped fixtures, then each of `paths`: a file, or a folder of .yaml and .yml files at any
  // depth, with the files that each includes. A file that is reached twice counts once.
  static Result<FixtureFiles> Load(const std::vector<std::string>& paths = {});
  // The shipped fixtures, then these.
  static Result<FixtureFiles> WithShipped(std::vector<FixtureFile> own);
  // Exactly these.
  static Result<FixtureFiles> Of(std::vector<FixtureFile> files);

  const std::vector<FixtureFile>& files() const { return files_; }
  // In the files' order.
  std::vector<YamlNode> Documents(FixtureKind kind) const;
  bool IsShipped(const YamlNode& node) const;

 private:
  struct Document {
    FixtureKind kind;
    YamlNode root;
  };

  struct Visits;

  Result<void> AddWithIncludes(const std::string& path, Visits& visits);
  // Returns the file's documents.
  Result<std::vector<YamlNode>> Add(FixtureFile file);

  std::vector<FixtureFile> files_;
  std::vector<Document> documents_;
};

}  // namespace perfrig
