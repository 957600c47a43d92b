// See marked_code.h.
#if defined(__x86_64__)

#define LABEL(name) .globl name; name:
#define FUNCTION(name) .p2align 4; .type name, @function; LABEL(name)

  .text

// Three frames deep, below a null frame pointer that ends the chain.
FUNCTION(PerfrigStoreBytes)
  .irp saved, rbp, rbx, r12, r13, r14, r15
  push %\saved
  .endr
  xor %ebp, %ebp
  call outer
LABEL(perfrig_return_3)
  .irp saved, r15, r14, r13, r12, rbx, rbp
  pop %\saved
  .endr
  ret

outer:
  push %rbp
  mov %rsp, %rbp
  call middle
LABEL(perfrig_return_2)
  leave
  ret

middle:
  push %rbp
  mov %rsp, %rbp
  call inner
LABEL(perfrig_return_1)
  leave
  ret

inner:
  push %rbp
  mov %rsp, %rbp
  movabs $0x1111222233334405, %rax
  .irp marked, r15, r14, r13, r12, rbx
  dec %rax
  mov %rax, %\marked
  push %rax
  .endr
  jmp 2f
1:
LABEL(perfrig_store)
  movb $1, (%rdi)
// A watchpoint traps after the access.
LABEL(perfrig_store_caught)
  add %rdx, %rdi
2:
  sub $1, %rsi
  jae 1b
  leave
  ret

FUNCTION(PerfrigLoadBytes)
  jmp 2f
1:
  movzbl (%rdi), %eax
  add %rdx, %rdi
2:
  sub $1, %rsi
  jae 1b
  ret

// A uprobe emulates a nop, which is quicker than stepping over an instruction.
FUNCTION(PerfrigMarkedFunction)
  nop
  lea 1(%rdi), %rax
  ret

FUNCTION(PerfrigReadCounter)
  mov %edi, %ecx
  rdpmc
  shl $32, %rdx
  or %rdx, %rax
  ret

#endif

  .section .note.GNU-stack, "", %progbits
