#include "runner/commands/commands.h"

namespace perfrig {

using CommandMaker = std::unique_ptr<Command>();

// Running suites.
CommandMaker MakeRunCommand, MakeListCommand, MakeDoctorCommand, MakeBisectCommand,
    MakeAgentCommand;

// Working with results.
CommandMaker MakeCompareCommand, MakeBaselineCommand, MakeMergeCommand, MakeCoverageCommand;

// Fakes.
CommandMaker MakeSynthCommand, MakeMockCommand;

// Reading recordings.
CommandMaker MakeScriptCommand, MakeReportCommand;
CommandMaker MakeCheckCommand;

// Making recordings.
CommandMaker MakeStatCommand, MakeRecordCommand;

// About the program.
CommandMaker MakeManualCommand;

Commands AllCommands() {
  const std::initializer_list<CommandMaker*> makers = {
      // Running suites.
      MakeRunCommand,
      MakeListCommand,
      MakeDoctorCommand,
      MakeBisectCommand,
      MakeAgentCommand,

      // Working with results.
      MakeCompareCommand,
      MakeBaselineCommand,
      MakeMergeCommand,
      MakeCoverageCommand,

      // Fakes.
      MakeSynthCommand,
      MakeMockCommand,

      // Reading recordings.
      MakeScriptCommand,
      MakeReportCommand,
      MakeCheckCommand,

      // Making recordings.
      MakeStatCommand,
      MakeRecordCommand,

      // About the program.
      MakeManualCommand,
  };
  Commands commands;
  for (CommandMaker* make : makers) commands.push_back(make());
  return commands;
}

}  // namespace perfrig
