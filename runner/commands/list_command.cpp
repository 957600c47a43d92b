#include <absl/strings/str_join.h>

#include "runner/commands/catalog_options.h"
#include "runner/reports/output_file.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

std::string Labelled(std::string_view label, const std::vector<std::string>& words) {
  return words.empty() ? "" : fmt::format("  [{}: {}]", label, absl::StrJoin(words, ", "));
}

std::string CaseLine(const Case& entry) {
  const std::string& own = entry.definition->description;
  return fmt::format("{:<64}  {}{}{}\n", entry.id,
                     OneLine(own.empty() ? entry.suite->description : own),
                     Labelled("tags", entry.traits.tags), Labelled("needs", entry.traits.needs));
}

// The cases are in the order of their ids, so each suite's stand together.
std::string SuiteLines(const std::vector<const Case*>& cases) {
  std::string text;
  for (auto first = cases.begin(); first != cases.end();) {
    const SuiteDefinition* suite = (*first)->suite;
    Subjects on;
    size_t count = 0;
    for (; first != cases.end() && (*first)->suite == suite; ++first, ++count)
      on |= (*first)->subject;
    std::vector<std::string> subjects;
    for (const Subject subject : kEverySubject) {
      if (on.Has(subject)) subjects.emplace_back(SubjectName(subject));
    }
    text += fmt::format("{:<20} {:>5}  {:<12} {}\n", suite->name, count,
                        absl::StrJoin(subjects, ","), OneLine(suite->description));
  }
  return text;
}

class ListCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage = {"list",
                   "List cases with their descriptions, tags and needs",
                   cases_.Options(),
                   {"perfrig list maps", "perfrig list --suites --on kernel"}};
    Append(usage.options, {{"--suites", &suites_, "One line for each suite"},
                           {"--capabilities", &capabilities_, "List the capabilities instead"}});
    return usage;
  }

  Result<ExitCode> Run() override {
    const Catalog catalog = PERFRIG_TRY(cases_.Load());
    const std::vector<const Case*> cases =
        TakeShard(PERFRIG_TRY(cases_.selection.Apply(catalog)), cases_.shard.value_or(Shard()));
    std::string text;
    if (capabilities_) {
      std::map<std::string_view, std::string_view> sorted;
      for (const auto& capability : catalog.capabilities()) {
        sorted.emplace(capability.name, capability.description);
      }
      for (const auto& [name, description] : sorted)
        text += fmt::format("{:<28} {}\n", name, description);
    } else if (suites_) {
      text = SuiteLines(cases);
    } else {
      for (const Case* entry : cases) text += CaseLine(*entry);
    }
    PERFRIG_TRY(WriteOutput("-", text));
    return ExitCode::kOk;
  }

 private:
  CatalogOptions cases_;
  bool suites_ = false;
  bool capabilities_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeListCommand() { return std::make_unique<ListCommand>(); }

}  // namespace perfrig
