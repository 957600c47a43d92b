#include <unistd.h>

#include "runner/commands/catalog_options.h"
#include "runner/schedule/forkable_heap.h"
#include "runner/targets/agent.h"
#include "runner/targets/line_reader.h"

namespace perfrig {
namespace {

Result<Catalog> CatalogFor(const AgentRequest& request) {
  KeepAllocationsOnHeap();
  return LoadCatalog(PERFRIG_TRY(FixtureFiles::WithShipped(request.fixtures)),
                     request.options.settings);
}

// What --kernel and --ssh start on the other machine.
class AgentCommand : public Command {
 public:
  Usage Describe() override { return {.name = "agent"}; }

  Result<ExitCode> Run() override {
    const std::string line = PERFRIG_TRY(LineReader(STDIN_FILENO).Next(LineReader::kForever));
    const AgentRequest request = PERFRIG_TRY(AgentRequest::Parse(line));
    ServeRequest(request, CatalogFor(request));
    return ExitCode::kOk;
  }
};

}  // namespace

std::unique_ptr<Command> MakeAgentCommand() { return std::make_unique<AgentCommand>(); }

}  // namespace perfrig
