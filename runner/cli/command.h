// A subcommand of the perfrig program. Its options are a table, from which come its parsing, its
// help, the manual page and shell completion.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/core/base/ids.h"
#include "harness/core/base/result.h"

namespace perfrig {

enum class ExitCode : uint8_t {
  kOk = 0,
  kFailed = 1,     // The gate does not hold, or the file has errors.
  kUnusable = 2,   // Wrong usage, or input that cannot be used.
  kNoVerdict = 3,  // Nothing ran, or the target could not be reached.
  kBisectSkip = 125,
  kBisectAbort = 128,
};

// Takes each value of an option, in order. An error is shown after the option's name.
using OptionHandler = std::function<Result<void>(const std::string&)>;

// The value of an option that may be given many times, or of a positional that takes many words.
using Repeated = std::vector<std::string>;

// As a positional: the first word that is no option of ours and all that follow it, untouched.
struct ProgramWords {
  std::vector<std::string> argv;
};

struct Option {
  // "-i,--input". A flag may have a negative form: "--inline,!--no-inline". A positional is a
  // bare word, such as "FILE".
  std::string names;
  // A bool or an optional<bool> makes a flag. Whole numbers are decimal or hex.
  std::variant<bool*, std::optional<bool>*, std::string*, Repeated*, uint64_t*,
               std::optional<uint64_t>*, std::optional<double>*, ProgramWords*, OptionHandler>
      target;
  std::string help;
  std::string value_name;  // Such as "FILE", for the help.
  bool required = false;
  bool value_is_optional = false;  // A handler then gets "" for the option alone.
  bool hidden = false;
};

struct Usage {
  std::string name;
  std::string summary;  // Empty for an internal command, which no help lists.
  std::vector<Option> options;
  std::vector<std::string> examples;  // Whole command lines.
  ExitCode on_error = ExitCode::kUnusable;
};

class Command {
 public:
  virtual ~Command() = default;

  // The options point into this object.
  virtual Usage Describe() = 0;
  // An error is printed as "perfrig: MESSAGE" and gives the usage's on_error.
  virtual Result<ExitCode> Run() = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

}  // namespace perfrig
