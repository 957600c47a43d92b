#include "fakes/kernel/file_tree.h"

#include <unistd.h>

#include <filesystem>

#include "harness/core/base/files.h"

namespace perfrig {
namespace {

// Removes all under `root` that the tree does not have. Returns the files that are then missing.
Result<FileTree> Prune(const FileTree& tree, const std::string& root) {
  namespace fs = std::filesystem;
  FileTree missing = tree;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, error), end; entry != end && !error;) {
    const std::string path = entry->path().native().substr(root.size());
    const bool folder = !entry->is_symlink() && entry->is_directory();
    const auto next = tree.lower_bound(folder ? path + '/' : path);
    const bool wanted =
        next != tree.end() && (folder ? next->first.starts_with(path + '/')
                                      : next->first == path && entry->is_regular_file() &&
                                            ReadFile(entry->path()) == next->second);
    if (wanted && !folder) missing.erase(path);
    if (!wanted) {
      entry.disable_recursion_pending();
      fs::remove_all(entry->path(), error);
    }
    if (!error) entry.increment(error);
  }
  if (error && fs::exists(root)) return FailErrno(root, error.value());
  return missing;
}

}  // namespace

Result<void> WriteFileTree(const FileTree& tree, const std::string& root) {
  const FileTree missing = PERFRIG_TRY(Prune(tree, root));
  // Most of sysfs repeats a few values, and a link costs far less to make and remove than a file.
  std::map<std::string_view, std::string> first_with;
  for (const auto& [path, content] : missing) {
    const std::string file = root + path;
    const auto twin = first_with.find(content);
    // A link also fails while its folder is missing.
    if (twin != first_with.end() && path.starts_with("/sys/") &&
        link(twin->second.c_str(), file.c_str()) == 0)
      continue;
    PERFRIG_TRY(WriteFile(file, content));
    if (path.starts_with("/sys/")) first_with.emplace(content, file);
  }
  return {};
}

}  // namespace perfrig
