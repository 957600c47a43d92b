#include "runner/cli/manual.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "runner/cli/command_line.h"

namespace perfrig {
namespace {

constexpr const char* kPage = R"(.TH PERFRIG 1 "" "perfrig {}" "User Commands"
.SH NAME
perfrig \- test a Linux kernel's perf_event, a perf binary or a PMU
.SH SYNOPSIS
.B perfrig
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
.B perfrig
runs suites of cases against four subjects: its own library (core), a simulated kernel (mock),
a perf binary (perf) and the running kernel with its PMU (kernel).
A case's id is
.IR suite.case/subject .
.SH COMMANDS
{}.SH EXIT STATUS
.TP
0
Cases ran and the gate holds.
.TP
1
A case failed, crashed, timed out or regressed; or the file has errors.
.TP
2
Wrong usage, or input that cannot be used.
.TP
3
No verdict: nothing ran, or the target could not be reached.
.SH SEE ALSO
.BR perf (1),
.BR perf_event_open (2),
and the pages in
.IR share/doc/perfrig .
)";

constexpr const char* kCompletion = R"(# Completion for perfrig.
_perfrig() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} options= valued= words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    words='{} --help --version'
  elif [[ $word == -* ]]; then
    words="$options --help"
  elif [[ $before == --on ]]; then
    words='core mock perf kernel'
  elif [[ $before == --require ]]; then
    words=$("$1" list --capabilities | cut -d' ' -f1)
  elif [[ $options == *--shard* && ($before == --skip || " $valued " != *" $before "*) ]]; then
    words=$("$1" list | cut -d' ' -f1)
    [[ $word == *.* ]] || words=$(cut -d. -f1 <<<"$words" | uniq)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _perfrig perfrig
)";

// One line of text, with nothing in it that roff would act on.
std::string Roff(const std::string& text) {
  return "\\&" +
         absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n", " "}});
}

std::vector<std::string> NamesOf(const Option& option) {
  return absl::StrSplit(absl::StrReplaceAll(option.names, {{"!", ""}}), ',');
}

bool IsNamed(const Option& option) {
  return !option.hidden && option.names.starts_with('-') &&
         option.names.find(' ') == std::string::npos;
}

bool IsFlag(const Option& option) {
  return std::holds_alternative<bool*>(option.target) ||
         std::holds_alternative<std::optional<bool>*>(option.target);
}

std::string Section(const Usage& usage) {
  std::string text = fmt::format(".SS perfrig {}\n{}.\n", usage.name, Roff(usage.summary));
  for (const Option& option : usage.options) {
    if (option.hidden) continue;
    text +=
        fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", Roff(absl::StrJoin(NamesOf(option), ", ")),
                    Roff(option.value_name), Roff(option.help));
  }
  text += ".PP\n.nf\n";
  for (const std::string& example : usage.examples) text += Roff("$ " + example) + '\n';
  return text + ".fi\n";
}

}  // namespace

std::string ManualPage(const std::vector<Usage>& usages) {
  std::string sections;
  for (const Usage& usage : usages) sections += Section(usage);
  return fmt::format(kPage, ProgramVersion(), sections);
}

std::string BashCompletion(const std::vector<Usage>& usages) {
  std::string cases;
  std::vector<std::string> commands;
  for (const Usage& usage : usages) {
    std::string options;
    std::string valued;
    for (const Option& option : usage.options) {
      if (!IsNamed(option)) continue;
      const std::string names = ' ' + absl::StrJoin(NamesOf(option), " ");
      options += names;
      if (!IsFlag(option)) valued += names;
    }
    cases += fmt::format("    {}) options='{}' valued='{}' ;;\n", usage.name, options, valued);
    commands.push_back(usage.name);
  }
  return fmt::format(kCompletion, cases, absl::StrJoin(commands, " "));
}

}  // namespace perfrig
