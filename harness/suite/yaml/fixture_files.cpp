#include "harness/suite/yaml/fixture_files.h"

#include <absl/strings/ascii.h>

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
    const std::string extension = absl::AsciiStrToLower(entry->path().extension().native());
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

// The same for every path to one file.
std::string IdentityOf(const std::string& path) {
  std::error_code not_a_named_file;
  const std::string identity = fs::canonical(path, not_a_named_file);
  return identity.empty() ? path : identity;
}

// `name` is relative to the including file. `open` has the identity of that and of its includers.
Result<std::string> FindIncluded(const YamlNode& name, const std::string& includer,
                                 const std::vector<std::string>& open) {
  const fs::path path = fs::path(includer).parent_path() / PERFRIG_TRY(name.Text());
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) {
    std::vector<std::string> neighbours;
    for (const auto& entry : fs::directory_iterator(path.parent_path() / ".", absent)) {
      neighbours.push_back(fs::path(*name.Text()).replace_filename(entry.path().filename()));
    }
    return name.FailUnknown("file", neighbours);
  }
  std::string cycle;
  for (auto file = std::find(open.begin(), open.end(), IdentityOf(path)); file != open.end();
       ++file) {
    cycle += fs::path(*file).filename().native() + " -> ";
  }
  if (!cycle.empty()) return name.Fail("include cycle: " + cycle + path.filename().native());
  if (open.size() > kDeepestYamlNesting) return name.Fail("includes are nested too deeply");
  return path.native();
}

}  // namespace

struct FixtureFiles::Visits {
  std::set<std::string> seen;
  std::vector<std::string> open;
};

Result<FixtureFiles> FixtureFiles::WithShipped(std::vector<FixtureFile> own) {
  std::vector<FixtureFile> files;
  for (const EmbeddedFile& file : kShippedFixtures) {
    files.push_back({std::string(file.path), std::string(file.text), true});
  }
  std::move(own.begin(), own.end(), std::back_inserter(files));
  return Of(std::move(files));
}

Result<FixtureFiles> FixtureFiles::Load(const std::vector<std::string>& paths) {
  FixtureFiles loaded = PERFRIG_TRY(WithShipped({}));
  Visits visits;
  for (const std::string& given : paths) {
    for (const std::string& path : PERFRIG_TRY(ExpandPath(given))) {
      PERFRIG_TRY(loaded.AddWithIncludes(path, visits));
    }
  }
  return loaded;
}

Result<void> FixtureFiles::AddWithIncludes(const std::string& path, Visits& visits) {
  std::string text = PERFRIG_TRY(ReadFile(path, kLongestYamlFile));
  const std::string identity = IdentityOf(path);
  if (!visits.seen.insert(identity).second) return {};
  visits.open.push_back(identity);
  for (const YamlNode& root : PERFRIG_TRY(Add({path, std::move(text)}))) {
    const std::optional<YamlNode> include = root.Find(kIncludeKey);
    if (!include) continue;
    for (const YamlNode& name : include->IsList() ? *include->List() : std::vector{*include}) {
      const std::string included = PERFRIG_TRY(FindIncluded(name, path, visits.open));
      PERFRIG_TRY(AddWithIncludes(included, visits));
    }
  }
  visits.open.pop_back();
  return {};
}

Result<std::vector<YamlNode>> FixtureFiles::Add(FixtureFile file) {
  std::vector<YamlNode> roots = PERFRIG_TRY(YamlNode::ParseAll(file.text, file.path));
  if (roots.empty()) return Fail("{}:1:1: the file declares nothing", file.path);
  for (const YamlNode& root : roots) {
    const bool only_includes = root.Find(kIncludeKey) && root.Entries()->size() == 1;
    if (!only_includes) documents_.push_back({PERFRIG_TRY(KindOf(root)), root});
  }
  files_.push_back(std::move(file));
  return roots;
}

Result<FixtureFiles> FixtureFiles::Of(std::vector<FixtureFile> files) {
  FixtureFiles loaded;
  for (FixtureFile& file : files) PERFRIG_TRY(loaded.Add(std::move(file)));
  return loaded;
}

bool FixtureFiles::IsShipped(const YamlNode& node) const {
  const std::string path = node.location().file;
  // The shipped files come first, and there may be very many others.
  const auto own = std::ranges::find(files_, false, &FixtureFile::shipped);
  const auto is_it = [&](const FixtureFile& file) { return file.path == path; };
  return std::any_of(files_.begin(), own, is_it) && std::none_of(own, files_.end(), is_it);
}

std::vector<YamlNode> FixtureFiles::Documents(FixtureKind kind) const {
  std::vector<YamlNode> roots;
  for (const Document& document : documents_) {
    if (document.kind == kind) roots.push_back(document.root);
  }
  return roots;
}

}  // namespace perfrig
