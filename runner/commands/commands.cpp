#include "runner/commands/commands.h"

namespace perfrig {

using CommandMaker = std::unique_ptr<Command>();

// Running suites.
CommandMaker MakeRunCommand, MakeListCommand, MakeAgentCommand;

// Working with results.

// Fakes.
CommandMaker MakeSynthCommand, MakeMockCommand;

// Reading recordings.
CommandMaker MakeScriptCommand, MakeReportCommand;
CommandMaker MakeCheckCommand;

// Making recordings.
CommandMaker MakeStatCommand, MakeRecordCommand;

Commands AllCommands() {
  const std::initializer_list<CommandMaker*> makers = {
      // Running suites.
      MakeRunCommand,
      MakeListCommand,
      MakeAgentCommand,

      // Working with results.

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
  };
  Commands commands;
  for (CommandMaker* make : makers) commands.push_back(make());
  return commands;
}

}  // namespace perfrig
