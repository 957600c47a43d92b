// Most cases on core and perf are in fixtures/.
#include "harness/subjects/tool_fixtures/tool_case.h"

namespace perfrig {
namespace {

const bool kRegistered = Registry::Global().AddSource(RegisterToolCases);

}  // namespace
}  // namespace perfrig
