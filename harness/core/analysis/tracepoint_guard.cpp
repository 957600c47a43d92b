#include "harness/core/analysis/tracepoint_guard.h"

#include <traceevent/event-parse.h>

#include <algorithm>

namespace perfrig {
namespace {

constexpr uint64_t kLongest = UINT16_MAX;

bool FitsARecord(const tep_format_field* field) {
  for (; field != nullptr; field = field->next) {
    for (const int64_t number : {int64_t{field->offset}, int64_t{field->size},
                                 int64_t{field->arraylen}, int64_t{field->elementsize}}) {
      if (number < 0 || number > int64_t{kLongest}) return false;
    }
  }
  return true;
}

// Whether an expression is the same for every record, so that one trial tells all.
bool IsConstant(const tep_print_arg* arg) {
  if (arg == nullptr || arg->type == TEP_PRINT_NULL || arg->type == TEP_PRINT_ATOM) return true;
  if (arg->type == TEP_PRINT_TYPE) return IsConstant(arg->typecast.item);
  return arg->type == TEP_PRINT_OP && IsConstant(arg->op.left) && IsConstant(arg->op.right);
}

}  // namespace

std::optional<TracepointGuard> TracepointGuard::For(tep_event& event) {
  if (!FitsARecord(event.format.common_fields) || !FitsARecord(event.format.fields))
    return std::nullopt;
  TracepointGuard guard;
  guard.event_ = &event;
  // Of a format whose print line does not parse, only the bare fields are printed.
  if ((event.flags & TEP_EVENT_FL_FAILED) != 0) return guard;
  for (const tep_print_arg* arg = event.print_fmt.args; arg != nullptr; arg = arg->next) {
    if (!guard.Admit(arg)) return std::nullopt;
  }
  return guard;
}

bool TracepointGuard::Admit(const tep_print_arg* arg) {
  if (arg == nullptr) return true;
  switch (arg->type) {
    case TEP_PRINT_TYPE:
      return Admit(arg->typecast.item);
    case TEP_PRINT_FLAGS:
      return Admit(arg->flags.field);
    case TEP_PRINT_SYMBOL:
      return Admit(arg->symbol.field);
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR:
      return Require(arg->hex.size, 0, kLongest);
    case TEP_PRINT_INT_ARRAY:
      return Require(arg->int_array.count, 0, kLongest) &&
             Require(arg->int_array.el_size, 0, sizeof(uint64_t));
    case TEP_PRINT_OP: {
      const std::string_view op = arg->op.op != nullptr ? arg->op.op : "";
      if (op == "/" || op == "%")
        return Admit(arg->op.left) && Require(arg->op.right, 1, UINT64_MAX);
      if (op == "[") return Require(arg->op.right, 0, kLongest);
      return Admit(arg->op.left) && Admit(arg->op.right);
    }
    default:
      return true;
  }
}

bool TracepointGuard::Require(const tep_print_arg* arg, uint64_t least, uint64_t most) {
  if (IsConstant(arg)) return true;
  if (arg->type == TEP_PRINT_DYNAMIC_ARRAY_LEN) return least == 0 && most >= kLongest;
  // No cast or division makes a length longer.
  if (least == 0 && arg->type == TEP_PRINT_TYPE) return Require(arg->typecast.item, least, most);
  if (least == 0 && arg->type == TEP_PRINT_OP && std::string_view(arg->op.op) == "/") {
    return Require(arg->op.left, least, most) && Require(arg->op.right, 1, UINT64_MAX);
  }
  if (arg->type != TEP_PRINT_FIELD) return false;
  tep_format_field* field = tep_find_any_field(event_, arg->field.name);
  if (field != nullptr) bounds_.push_back({field, least, most});
  return field != nullptr;
}

bool TracepointGuard::Allows(const std::byte* buffer) const {
  return std::all_of(bounds_.begin(), bounds_.end(), [&](const Bound& bound) {
    unsigned long long value = 0;
    return tep_read_number_field(bound.field, buffer, &value) == 0 && value >= bound.least &&
           value <= bound.most;
  });
}

}  // namespace perfrig
