#include "runner/cli/option_helpers.h"

namespace perfrig {

void Append(std::vector<Option>& options, std::vector<Option> more) {
  for (Option& option : more) options.push_back(std::move(option));
}

OptionHandler NotEmpty(std::string& into) {
  return [&into](const std::string& value) -> Result<void> {
    if (value.empty()) return Fail("the value is empty");
    into = value;
    return {};
  };
}

void AddOptionWords(std::vector<std::string>& words, const std::string& name,
                    const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    if (!value.empty()) words.insert(words.end(), {name, value});
  }
}

}  // namespace perfrig
