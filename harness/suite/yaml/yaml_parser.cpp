// Builds YamlNodes from yaml-cpp's events. Its own tree has no merge keys, accepts duplicate keys
// and cyclic aliases, and cannot be bounded.

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <memory_resource>
#include <sstream>

#include "harness/suite/yaml/yaml_data.h"

namespace perfrig {
namespace {

// yaml-cpp's own words for a tab in the indentation do not mention the tab.
std::optional<int> LineIndentedByTab(std::string_view text, int near_line) {
  int line = 1;
  for (size_t start = 0; start < text.size() && line <= near_line + 1; ++line) {
    const size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view content = text.substr(start, end - start);
    const size_t indent = content.find_first_not_of(" \t\r");
    if (indent != content.npos && content[indent] != '#' && content.find('\t') < indent)
      return line;
    start = end + 1;
  }
  return std::nullopt;
}

}  // namespace

// Reports a mistake by throwing, which is the only way to stop yaml-cpp.
class YamlNode::Builder : public YAML::EventHandler {
 public:
  explicit Builder(const std::string& path)
      : path_(Keep(std::span(path.c_str(), path.size() + 1))) {}

  std::vector<YamlNode> TakeDocuments() { return std::move(documents_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Data data = NewData(Data::Kind::kNull, mark);
    // yaml-cpp places an empty value at the next token, which may be lines further on.
    if (!open_.empty() && open_.back().data.kind == Data::Kind::kMap &&
        open_.back().children.size() % 2 == 1) {
      data.line = open_.back().children.back()->line;
      data.column = open_.back().children.back()->column;
    }
    Finish(data, {}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::ParserException(mark, "an alias contains itself");
    Attach(found->second.first, found->second.second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Data data = NewData(Data::Kind::kScalar, mark);
    data.size = value.size();
    data.content = Keep(std::span(value));
    Finish(data, {.nodes = 1 + value.size() / kTextPerNode}, anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(Data::Kind::kList, mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(Data::Kind::kMap, mark, anchor);
  }
  void OnMapEnd() override {
    open_.back().children = ResolveKeys(open_.back().children);
    Close();
  }

 private:
  using Children = std::vector<const Data*>;

  // A long text counts as many nodes, so that aliases cannot multiply it without bound.
  static constexpr size_t kTextPerNode = 64;

  // Of the tree under a node, with aliases written out.
  struct Extent {
    size_t nodes = 1;
    size_t depth = 0;
  };

  struct OpenNode {
    Data data;
    YAML::anchor_t anchor;
    Children children;
    Extent extent;
  };

  [[noreturn]] static void Refuse(const Data& at, const std::string& message) {
    YAML::Mark mark;
    mark.line = at.line - 1;
    mark.column = at.column - 1;
    throw YAML::ParserException(mark, message);
  }

  template <typename T>
  const T* Keep(std::span<const T> values) {
    T* kept = std::pmr::polymorphic_allocator<T>(arena_.get())
                  .allocate(std::max<size_t>(values.size(), 1));
    std::uninitialized_copy(values.begin(), values.end(), kept);
    return kept;
  }

  Data NewData(Data::Kind kind, const YAML::Mark& mark) const {
    return {path_, mark.line + 1, mark.column + 1, kind};
  }

  void Open(Data::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({NewData(kind, mark), anchor});
    CheckDepth(open_.back().data, open_.size());
  }

  static void CheckDepth(const Data& at, size_t depth) {
    if (depth > kDeepestYamlNesting) {
      Refuse(at, fmt::format("nested deeper than the limit of {} levels", kDeepestYamlNesting));
    }
  }

  void Close() {
    OpenNode closed = std::move(open_.back());
    open_.pop_back();
    closed.data.size = closed.children.size();
    closed.data.content = Keep<const Data*>(closed.children);
    Finish(closed.data, closed.extent, closed.anchor);
  }

  void Finish(const Data& data, Extent extent, YAML::anchor_t anchor) {
    const Data* node = Keep<Data>({&data, 1});
    if (anchor != YAML::NullAnchor) anchors_[anchor] = {node, extent};
    Attach(node, extent);
  }

  void Attach(const Data* node, Extent extent) {
    if (open_.empty()) {
      if (node->kind != Data::Kind::kNull) documents_.push_back(YamlNode({arena_, node}));
      return;
    }
    OpenNode& parent = open_.back();
    parent.children.push_back(node);
    parent.extent = {parent.extent.nodes + extent.nodes,
                     std::max(parent.extent.depth, extent.depth + 1)};
    CheckDepth(parent.data, parent.extent.depth);
    if (parent.extent.nodes > kMostYamlNodes) {
      Refuse(parent.data,
             fmt::format("expands to more than the limit of {} values", kMostYamlNodes));
    }
  }

  // Refuses duplicate keys, and replaces "<<" with the entries that the map lacks.
  static Children ResolveKeys(const Children& written) {
    absl::flat_hash_set<std::string_view> seen;
    Children resolved;
    Children merged;
    for (size_t i = 0; i < written.size(); i += 2) {
      const Data* key = written[i];
      const Data* value = written[i + 1];
      if (key->kind != Data::Kind::kScalar) Refuse(*key, "a key must be a word");
      if (key->text() == "<<") {
        const auto sources = value->kind == Data::Kind::kList
                                 ? value->children()
                                 : std::span<const Data* const>(&value, 1);
        merged.insert(merged.end(), sources.begin(), sources.end());
      } else if (seen.insert(key->text()).second) {
        resolved.insert(resolved.end(), {key, value});
      } else {
        Refuse(*key, fmt::format("duplicate key '{}'", key->text()));
      }
    }
    for (const Data* source : merged) {
      if (source->kind != Data::Kind::kMap) Refuse(*source, "'<<' takes a map or a list of maps");
      const auto entries = source->children();
      for (size_t i = 0; i < entries.size(); i += 2) {
        if (seen.insert(entries[i]->text()).second)
          resolved.insert(resolved.end(), {entries[i], entries[i + 1]});
      }
    }
    return resolved;
  }

  std::shared_ptr<std::pmr::memory_resource> arena_ =
      std::make_shared<std::pmr::monotonic_buffer_resource>();
  const char* path_;
  std::vector<OpenNode> open_;
  absl::flat_hash_map<YAML::anchor_t, std::pair<const Data*, Extent>> anchors_;
  std::vector<YamlNode> documents_;
};

Result<std::vector<YamlNode>> YamlNode::ParseAll(std::string_view text, const std::string& path) {
  Builder builder(path);
  try {
    std::istringstream stream{std::string(text)};
    YAML::Parser parser(stream);
    // yaml-cpp 0.7 finds endless empty documents in a stray comma, without ever consuming it.
    for (size_t documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents > text.size()) return perfrig::Fail("{}: a stray ',' outside any list", path);
    }
  } catch (const YAML::Exception& error) {
    const SourceLocation at{path, error.mark.line + 1, error.mark.column + 1};
    if (const auto line = LineIndentedByTab(text, at.line)) {
      return perfrig::Fail("{}:{}:1: a tab indents this line; YAML takes spaces", path, *line);
    }
    return perfrig::Fail("{}: {}", at.ToString(), error.msg);
  }
  return builder.TakeDocuments();
}

Result<YamlNode> YamlNode::Parse(std::string_view text, const std::string& path) {
  const std::vector<YamlNode> documents = PERFRIG_TRY(ParseAll(text, path));
  if (documents.empty()) return perfrig::Fail("{}:1:1: the file is empty", path);
  if (documents.size() > 1) return documents[1].Fail("a second document; this file takes one");
  return documents[0];
}

}  // namespace perfrig
