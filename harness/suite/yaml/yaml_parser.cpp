// Builds YamlNodes from yaml-cpp's events. Its own tree has no merge keys, accepts duplicate keys
// and cyclic aliases, and cannot be bounded.

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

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
  explicit Builder(const std::string& path) : path_(std::make_shared<std::string>(path)) {}

  std::vector<YamlNode> TakeDocuments() { return std::move(documents_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Data data = NewData(Data::Kind::kNull, mark);
    // yaml-cpp places an empty value at the next token, which may be lines further on.
    if (!open_.empty() && open_.back().data.kind == Data::Kind::kMap &&
        open_.back().data.children.size() % 2 == 1) {
      const Data& key = *open_.back().data.children.back().data_;
      data.line = key.line;
      data.column = key.column;
    }
    Finish(std::move(data), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::ParserException(mark, "an alias contains itself");
    Attach(found->second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Data data = NewData(Data::Kind::kScalar, mark);
    data.text = value;
    data.expanded_nodes += value.size() / kTextPerNode;
    Finish(std::move(data), anchor);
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
    ResolveKeys(open_.back().data);
    Close();
  }

 private:
  // A long text counts as many nodes, so that aliases cannot multiply it without bound.
  static constexpr size_t kTextPerNode = 64;

  struct OpenNode {
    Data data;
    YAML::anchor_t anchor;
  };

  [[noreturn]] static void Refuse(const Data& at, const std::string& message) {
    YAML::Mark mark;
    mark.line = at.line - 1;
    mark.column = at.column - 1;
    throw YAML::ParserException(mark, message);
  }

  Data NewData(Data::Kind kind, const YAML::Mark& mark) const {
    return {kind, path_, mark.line + 1, mark.column + 1};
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
    Finish(std::move(closed.data), closed.anchor);
  }

  void Finish(Data data, YAML::anchor_t anchor) {
    const YamlNode node(std::make_shared<Data>(std::move(data)));
    if (anchor != YAML::NullAnchor) anchors_.insert_or_assign(anchor, node);
    Attach(node);
  }

  void Attach(const YamlNode& node) {
    if (open_.empty()) {
      if (!node.IsNull()) documents_.push_back(node);
      return;
    }
    Data& parent = open_.back().data;
    parent.children.push_back(node);
    parent.expanded_nodes += node.data_->expanded_nodes;
    parent.depth = std::max(parent.depth, node.data_->depth + 1);
    CheckDepth(parent, parent.depth - 1);
    if (parent.expanded_nodes > kMostYamlNodes) {
      Refuse(parent, fmt::format("expands to more than the limit of {} values", kMostYamlNodes));
    }
  }

  // Refuses duplicate keys, and replaces "<<" with the entries that the map lacks.
  static void ResolveKeys(Data& map) {
    absl::flat_hash_set<std::string> seen;
    std::vector<YamlNode> resolved;
    std::vector<YamlNode> merged;
    for (size_t i = 0; i < map.children.size(); i += 2) {
      const YamlNode& key = map.children[i];
      const YamlNode& value = map.children[i + 1];
      if (!key.IsScalar()) Refuse(*key.data_, "a key must be a word");
      if (key.data_->text == "<<") {
        const auto sources = value.IsList() ? value.data_->children : std::vector{value};
        merged.insert(merged.end(), sources.begin(), sources.end());
      } else if (seen.insert(key.data_->text).second) {
        resolved.insert(resolved.end(), {key, value});
      } else {
        Refuse(*key.data_, fmt::format("duplicate key '{}'", key.data_->text));
      }
    }
    for (const YamlNode& source : merged) {
      if (!source.IsMap()) Refuse(*source.data_, "'<<' takes a map or a list of maps");
      const auto& entries = source.data_->children;
      for (size_t i = 0; i < entries.size(); i += 2) {
        if (seen.insert(entries[i].data_->text).second) {
          resolved.insert(resolved.end(), {entries[i], entries[i + 1]});
        }
      }
    }
    map.children = std::move(resolved);
  }

  std::shared_ptr<const std::string> path_;
  std::vector<OpenNode> open_;
  absl::flat_hash_map<YAML::anchor_t, YamlNode> anchors_;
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
