#include "harness/subjects/kernel/marked_code.h"

extern "C" {
extern const char perfrig_store[], perfrig_store_caught[];
extern const char perfrig_return_1[], perfrig_return_2[], perfrig_return_3[];
}

namespace perfrig {
namespace {

CodePosition StoreAt(const char* instruction, Address address) {
  CodePosition position{.user_frames = {AddressOf(instruction), AddressOf(perfrig_return_1),
                                        AddressOf(perfrig_return_2), AddressOf(perfrig_return_3)}};
  position.registers[kInstructionRegister] = Raw(AddressOf(instruction));
  position.registers[kFirstArgumentRegister] = Raw(address);
  ByteWriter stack;
  for (size_t i = 0; i < kMarkedRegisters.size(); ++i) {
    position.registers[kMarkedRegisters[i]] = MarkedValue(i);
    stack.Write(MarkedValue(i));
  }
  position.stack = stack.Take();
  return position;
}

}  // namespace

CodePosition FaultingStore(Address address) { return StoreAt(perfrig_store, address); }

CodePosition WatchedStore(Address address) { return StoreAt(perfrig_store_caught, address); }

Address MarkedFunctionAddress() { return AddressOf(PerfrigMarkedFunction); }

}  // namespace perfrig
