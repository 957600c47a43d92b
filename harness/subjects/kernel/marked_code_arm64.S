// See marked_code.h.
#if defined(__aarch64__)

  .macro label name
  .globl \name
\name:
  .endm

  .macro function name
  .p2align 4
  .type \name, %function
  label \name
  .endm

  .text

// Three frames deep, below a null frame pointer that ends the chain.
function PerfrigStoreBytes
  stp x29, x30, [sp, #-64]!
  stp x19, x20, [sp, #16]
  stp x21, x22, [sp, #32]
  str x23, [sp, #48]
  mov x29, #0
  bl outer
label perfrig_return_3
  ldp x19, x20, [sp, #16]
  ldp x21, x22, [sp, #32]
  ldr x23, [sp, #48]
  ldp x29, x30, [sp], #64
  ret

outer:
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  bl middle
label perfrig_return_2
  ldp x29, x30, [sp], #16
  ret

middle:
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  bl inner
label perfrig_return_1
  ldp x29, x30, [sp], #16
  ret

inner:
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  ldr x19, =0x1111222233334400
  add x20, x19, #1
  add x21, x19, #2
  add x22, x19, #3
  add x23, x19, #4
  stp x19, x20, [sp, #-48]!
  stp x21, x22, [sp, #16]
  str x23, [sp, #32]
  b 2f
1:
// A watchpoint traps before the access, as a page fault does.
label perfrig_store
label perfrig_store_caught
  strb w2, [x0]
  add x0, x0, x2
2:
  subs x1, x1, #1
  b.hs 1b
  mov sp, x29
  ldp x29, x30, [sp], #16
  ret

function PerfrigLoadBytes
  b 2f
1:
  ldrb w3, [x0]
  add x0, x0, x2
2:
  subs x1, x1, #1
  b.hs 1b
  ret

function PerfrigMarkedFunction
  nop
  add x0, x0, #1
  ret

// Each counter is a register of its own name, so this jumps into a table of reads.
function PerfrigReadCounter
  adr x1, 1f
  add x1, x1, w0, uxtw #3
  br x1
1:
  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
  mrs x0, pmevcntr\n\()_el0
  ret
  .endr
  mrs x0, pmccntr_el0
  ret
  mrs x0, s3_3_c9_c4_0  // The fixed instruction counter of Armv9.4.
  ret

#endif

  .section .note.GNU-stack, "", %progbits
