#include "harness/subjects/tool/pattern.h"

namespace perfrig {

Result<Pattern> Pattern::Compile(const std::string& expression) {
  regex_t compiled;
  if (const int error = regcomp(&compiled, expression.c_str(), REG_EXTENDED)) {
    char cause[200];
    regerror(error, &compiled, cause, sizeof cause);
    return Fail("'{}' is no regular expression: {}", expression, cause);
  }
  Pattern pattern;
  pattern.compiled_.reset(new regex_t(compiled), [](regex_t* owned) {
    regfree(owned);
    delete owned;
  });
  return pattern;
}

std::optional<std::vector<std::string>> Pattern::Match(const std::string& line) const {
  std::vector<regmatch_t> spans(groups() + 1);
  if (regexec(compiled_.get(), line.c_str(), spans.size(), spans.data(), 0)) return std::nullopt;
  std::vector<std::string> texts;
  for (size_t i = 1; i < spans.size(); ++i) {
    const regmatch_t span = spans[i];
    texts.push_back(span.rm_so < 0 ? "" : line.substr(span.rm_so, span.rm_eo - span.rm_so));
  }
  return texts;
}

}  // namespace perfrig
