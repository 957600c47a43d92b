#include "harness/suite/yaml/fixture_files.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "harness/core/base/embedded_file.h"
#include "harness/core/base/files.h"

namespace perfrig {

extern const std::span<const EmbeddedFile> kShippedFixtures;

namespace {

namespace fs = std::filesystem;

// In the order of FixtureKind, which is also their precedence.
std::vector<std::string> KindKeys() {
  return {"suite", "machine", "hardware", "known", "tolerances", "adapter"};
}

Result<FixtureKind> KindOf(const YamlNode& root) {
  const std::vector<YamlEntry> entries = PERFRIG_TRY(root.Entries());
  const std::vector<std::string> keys = KindKeys();
  // A suite whose "suite" is misspelt must not pass for the machine that it names.
  if (root.Find("cases")) return FixtureKind::kSuite;
  for (size_t kind = 0; kind < keys.size(); ++kind) {
    if (root.Find(keys[kind])) return static_cast<FixtureKind>(kind);
  }
  if (entries.empty()) return root.Fail("missing key 'suite'");
  return entries[0].key.FailUnknown("kind of fixture", keys);
}

Result<std::vector<std::string>> ExpandPath(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> found;
  for (fs::recursive_directory_iterator entry(path, error), end; entry != end && !error;
       entry.increment(error)) {
    const fs::path extension = entry->path().extension();
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();  // Editors' leftovers, and folders such as .github.
    } else if (extension == ".yaml" || extension == ".yml") {
      found.push_back(entry->path());
    }
  }
  if (error) return FailErrno(path, error.value());
  if (found.empty()) return Fail("{}: the folder has no .yaml or .yml file", path);
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace

Result<FixtureFiles> FixtureFiles::Load(const std::vector<std::string>& paths) {
  std::vector<FixtureFile> files;
  for (const EmbeddedFile& file : kShippedFixtures) {
    files.push_back({std::string(file.path), std::string(file.text), true});
  }
  std::set<std::string> seen;
  for (const std::string& given : paths) {
    for (const std::string& path : PERFRIG_TRY(ExpandPath(given))) {
      std::string text = PERFRIG_TRY(ReadFile(path, kLongestYamlFile));
      std::error_code not_a_named_file;
      const std::string identity = fs::canonical(path, not_a_named_file);
      if (identity.empty() || seen.insert(identity).second)
        files.push_back({path, std::move(text)});
    }
  }
  return Of(std::move(files));
}

Result<FixtureFiles> FixtureFiles::Of(std::vector<FixtureFile> files) {
  FixtureFiles loaded;
  for (const FixtureFile& file : files) {
    const std::vector<YamlNode> roots = PERFRIG_TRY(YamlNode::ParseAll(file.text, file.path));
    if (roots.empty()) return Fail("{}:1:1: the file declares nothing", file.path);
    for (const YamlNode& root : roots)
      loaded.documents_.push_back({PERFRIG_TRY(KindOf(root)), root});
  }
  loaded.files_ = std::move(files);
  return loaded;
}

std::vector<YamlNode> FixtureFiles::Documents(FixtureKind kind) const {
  std::vector<YamlNode> roots;
  for (const Document& document : documents_) {
    if (document.kind == kind) roots.push_back(document.root);
  }
  return roots;
}

}  // namespace perfrig
