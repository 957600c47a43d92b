#include "runner/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <cmath>

#include "harness/core/base/text.h"

namespace perfrig {
namespace {

Result<void> Store(const std::string& text, std::string* into) {
  *into = text;
  return {};
}

Result<void> Store(const std::string& text, Repeated* into) {
  into->push_back(text);
  return {};
}

// CLI11's own conversion would take "010" for eight and "-1" for a huge number.
template <typename Number>
Result<void> Store(const std::string& text, Number* into) {
  const auto number = ParseUnsigned(text);
  if (!number) return Fail("expected a whole number, found '{}'", text);
  *into = *number;
  return {};
}

Result<void> Store(const std::string& text, std::optional<double>* into) {
  double number = 0;
  if (!CLI::detail::lexical_cast(text, number) || !std::isfinite(number) || number < 0) {
    return Fail("expected a number that is not negative, found '{}'", text);
  }
  *into = number;
  return {};
}

Result<void> Store(const std::string& text, const OptionHandler& handler) { return handler(text); }

// Adds one option to CLI11, by the type of its target.
struct Binder {
  CLI::Option* operator()(bool* flag) { return AddFlag(flag); }
  CLI::Option* operator()(std::optional<bool>* flag) { return AddFlag(flag); }
  CLI::Option* operator()(ProgramWords* words) {
    program = words;
    app.prefix_command();
    app.footer(fmt::format("{}: {}\n\n{}", option.names, option.help, app.get_footer()));
    return nullptr;
  }
  template <typename Target>
  CLI::Option* operator()(Target target) {
    const auto store = [target, names = option.names](const CLI::results_t& values) {
      for (const std::string& value : values) {
        const auto stored = Store(value, target);
        if (!stored)
          throw CLI::ValidationError(names.substr(names.rfind(',') + 1), stored.error().message);
      }
      return true;
    };
    CLI::Option* added = app.add_option(option.names, store, option.help)->take_all();
    added->type_name(option.value_name);
    if (option.value_is_optional) added->expected(0, 1);
    if (added->get_positional()) added->expected(1, std::is_same_v<Target, Repeated*> ? -1 : 1);
    if (added->get_positional()) added->allow_extra_args(std::is_same_v<Target, Repeated*>);
    return added;
  }

  template <typename Flag>
  CLI::Option* AddFlag(Flag* flag) {
    const auto store = [flag](int64_t count) { *flag = count > 0; };
    return app.add_flag_function(option.names, store, option.help)->take_last();
  }

  CLI::App& app;
  const Option& option;
  ProgramWords*& program;
};

Failure RefuseWord(const CLI::App& app, const std::string& word) {
  if (!word.starts_with('-')) return Fail("{} takes no argument '{}'", app.get_name(), word);
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  const std::string name = word.substr(0, word.find('='));
  if (!name.starts_with("--"))
    return Fail("unsupported option '{}'; see {} --help", name, app.get_name());
  return Fail("{}", UnknownWordMessage("option", name, known));
}

// Whether to go on: not after --help.
Result<bool> ParseOptions(const Usage& usage, std::vector<std::string> arguments) {
  CLI::App app(usage.summary, "perfrig " + usage.name);
  app.allow_extras();
  if (!usage.examples.empty())
    app.footer("Examples:\n  " + CLI::detail::join(usage.examples, "\n  "));
  ProgramWords* program = nullptr;
  for (const Option& option : usage.options) {
    if (CLI::Option* added = std::visit(Binder{app, option, program}, option.target)) {
      added->required(option.required);
      if (option.hidden) added->group("");
    }
  }
  // CLI11 drops every "--" that it sees, but those in another program's words are that program's.
  std::vector<std::string> after_mark;
  if (const auto mark = std::find(arguments.begin(), arguments.end(), "--");
      program != nullptr && mark != arguments.end()) {
    after_mark.assign(mark, arguments.end());
    arguments.erase(mark, arguments.end());
  }
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return false;
  } catch (const CLI::Error& error) {
    return Fail("{}", error.what());
  }
  std::vector<std::string> rest = app.remaining();
  if (program == nullptr) std::erase(rest, "--");
  if (!rest.empty() && (program == nullptr || rest[0].starts_with('-'))) {
    return RefuseWord(app, rest[0]);
  }
  if (program != nullptr) {
    if (rest.empty() && !after_mark.empty()) after_mark.erase(after_mark.begin());
    program->argv = std::move(rest);
    program->argv.insert(program->argv.end(), after_mark.begin(), after_mark.end());
  }
  return true;
}

std::string Overview(const Commands& commands) {
  std::string text = "Usage: perfrig COMMAND [OPTION...]\n\n";
  for (const auto& command : commands) {
    const Usage usage = command->Describe();
    if (!usage.summary.empty()) text += fmt::format("  {:<10} {}\n", usage.name, usage.summary);
  }
  return text + "\nperfrig COMMAND --help gives a command's options and examples.\n";
}

Result<ExitCode> Dispatch(const Commands& commands, std::vector<std::string> arguments,
                          ExitCode& on_error) {
  if (arguments.empty()) return Fail("no command given\n\n{}", Overview(commands));
  const std::string name = arguments.front();
  arguments.erase(arguments.begin());
  if (name == "--help" || name == "-h" || name == "help") {
    if (!arguments.empty()) return Dispatch(commands, {arguments[0], "--help"}, on_error);
    fmt::print("{}", Overview(commands));
    return ExitCode::kOk;
  }
  if (name == "--version") {
    fmt::print("perfrig {}\n", ProgramVersion());
    return ExitCode::kOk;
  }
  std::vector<std::string> names;
  for (const auto& command : commands) {
    const Usage usage = command->Describe();
    if (!usage.summary.empty()) names.push_back(usage.name);
    if (usage.name != name) continue;
    on_error = usage.on_error;
    if (!PERFRIG_TRY(ParseOptions(usage, std::move(arguments)))) return ExitCode::kOk;
    return command->Run();
  }
  return Fail("{}", UnknownWordMessage("command", name, names));
}

}  // namespace

std::string_view ProgramVersion() { return PERFRIG_VERSION; }

ExitCode RunCommandLine(const Commands& commands, std::vector<std::string> arguments) {
  ExitCode on_error = ExitCode::kUnusable;
  Result<ExitCode> result = Dispatch(commands, std::move(arguments), on_error);
  if (result && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
    result = FailErrno("standard output");
  }
  if (result) return *result;
  std::fputs(fmt::format("perfrig: {}\n", result.error().ToString()).c_str(), stderr);
  return on_error;
}

}  // namespace perfrig
