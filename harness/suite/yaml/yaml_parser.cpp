// Builds YamlNodes from yaml-cpp's events. Its own tree has no merge keys, accepts duplicate keys
// and cyclic aliases, and cannot be bounded.

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_split.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <memory_resource>
#include <sstream>

#include "harness/suite/yaml/yaml_data.h"

namespace perfrig {
namespace {

// yaml-cpp lets a quotation run to the end of the input, and all that it swallows is lost. It does
// object to an end-of-document mark in one, so this adds that, in the file's own encoding.
std::string WithEndMark(std::string_view text) {
  const bool little = text.starts_with("\xff\xfe");
  const bool big = text.starts_with("\xfe\xff");
  std::string marked(text);
  for (const char c : std::string_view("\n...\n")) {
    marked.append(big ? 1 : 0, '\0').append(1, c).append(little ? 1 : 0, '\0');
  }
  return marked;
}

// The cause of a syntax error, where it is one that yaml-cpp's own words do not name.
std::optional<std::string> CommonSlip(std::string_view line) {
  const size_t indent = line.find_first_not_of(" \t\r");
  if (indent == line.npos || line[indent] == '#') return std::nullopt;
  if (line.find('\t') < indent) return "a tab indents this line; YAML takes spaces";
  if (line.find('\r') < line.size() - 1)
    return "lines end in CR alone; save the file with LF or CRLF";
  if (line.find("\u00a0") != line.npos) return "the line has a non-breaking space";
  for (const char* start : {": >", ": *", "- *", "[*", "[>"}) {
    const size_t at = line.find(start);
    if (at != line.npos && line.find_first_of("=./0123456789", at) != line.npos) {
      return "text that starts with '>' or '*' needs quotes";
    }
  }
  return std::nullopt;
}

// `last_line` is that of the last value that was read.
Failure SyntaxError(const YAML::Exception& error, std::string_view text, const std::string& path,
                    int last_line) {
  if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
    return Fail("{}:{}:1: a quotation that starts on this line or the next is never closed", path,
                last_line);
  }
  int number = 0;
  for (const auto line : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    // The error may be placed on the line after the slip.
    if (++number < error.mark.line) continue;
    if (number > error.mark.line + 2) break;
    if (const auto slip = CommonSlip({line.data(), line.size()}))
      return Fail("{}:{}:1: {}", path, number, *slip);
  }
  return Fail("{}:{}:{}: {}", path, std::min(error.mark.line + 1, number), error.mark.column + 1,
              error.msg);
}

}  // namespace

// Reports a mistake by throwing, which is the only way to stop yaml-cpp.
class YamlNode::Builder : public YAML::EventHandler {
 public:
  explicit Builder(const std::string& path)
      : path_(Keep(std::span(path.c_str(), path.size() + 1))) {}

  int last_line() const { return last_line_; }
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
    if (found == anchors_.end())
      Refuse(NewData(Data::Kind::kNull, mark), "an alias contains itself");
    Attach(found->second.first, found->second.second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Data data = NewData(Data::Kind::kScalar, mark);
    last_line_ = data.line;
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
    throw perfrig::Fail("{}:{}:{}: {}", at.path, at.line, at.column, message).value();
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
  int last_line_ = 1;
  std::vector<OpenNode> open_;
  absl::flat_hash_map<YAML::anchor_t, std::pair<const Data*, Extent>> anchors_;
  std::vector<YamlNode> documents_;
};

Result<std::vector<YamlNode>> YamlNode::ParseAll(std::string_view text, const std::string& path) {
  Builder builder(path);
  try {
    std::istringstream stream(WithEndMark(text));
    YAML::Parser parser(stream);
    // yaml-cpp 0.7 finds endless empty documents in a stray comma, without ever consuming it.
    for (size_t documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents > text.size() + 1)
        return perfrig::Fail("{}: a stray ',' outside any list", path);
    }
  } catch (const YAML::Exception& error) {
    return SyntaxError(error, text, path, builder.last_line());
  } catch (const Error& refusal) {
    return Failure(refusal);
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
