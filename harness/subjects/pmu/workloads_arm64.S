// See workloads.h. Each loop takes its number of iterations, at least 1, and has the same counts as
// its twin in workloads_x86_64.S.
#if defined(__aarch64__)

  .macro label name
  .globl \name
\name:
  .endm

  .macro function name
  .p2align 6
  .type \name, %function
  label \name
  .endm

  .macro arena register
  adrp \register, perfrig_arena
  add \register, \register, :lo12:perfrig_arena
  .endm

  .text

function PerfrigPlainLoop
1:
  subs x0, x0, #1
  b.ne 1b
  ret

function PerfrigJumpLoop
1:
  add x1, x1, #1
label perfrig_jump_1
  b 2f
  .fill 8, 4, 0
label perfrig_landing_1
2:
  add x2, x2, #1
label perfrig_jump_2
  b 3f
  .fill 8, 4, 0
label perfrig_landing_2
3:
  subs x0, x0, #1
  nop
label perfrig_jump_3
  b.ne 1b
  ret

function PerfrigCallLoop
  mov x9, x30
label perfrig_call_site
1:
  bl 2f
  subs x0, x0, #1
  nop
  b.ne 1b
  ret x9
  .p2align 5
label perfrig_callee
2:
  ret

// Both take a branch on the top bit of a linear congruential generator; one masks that bit off.
function PerfrigSteadyLoop
  mov x1, #0
  b 1f
function PerfrigCoinLoop
  mov x1, #1 << 63
1:
  ldr x2, =6364136223846793005
  mov x3, x0
2:
  mul x3, x3, x2
  add x3, x3, #1
  tst x3, x1
  b.eq 3f
  .rept 8
  nop
  .endr
3:
  subs x0, x0, #1
  b.ne 2b
  ret
  .ltorg

function PerfrigLoadLoop
  arena x1
1:
  .irp slot, 0, 1, 2, 3
  ldr w2, [x1, #128 + 256 * \slot]
  .endr
  subs x0, x0, #1
  b.ne 1b
  ret

function PerfrigStoreLoop
  arena x1
label perfrig_stores
1:
  .irp slot, 0, 1, 2, 3
  str w0, [x1, #128 + 256 * \slot]
  .endr
label perfrig_stores_end
  subs x0, x0, #1
  b.ne 1b
  ret

// Each link holds the offset of the next, so that no prefetcher can take it for a pointer.
function PerfrigNearWalk
  mov x2, #64
  b 1f
function PerfrigFarWalk
  mov x2, #0
1:
  arena x1
label perfrig_walk_load
2:
  ldr w2, [x1, x2]
  subs x0, x0, #1
  b.ne 2b
  ret

// Takes a number of slots.
function PerfrigFlushArena
  arena x1
1:
  dc civac, x1
  add x1, x1, #256
  subs x0, x0, #1
  b.ne 1b
  dsb sy
  ret

function PerfrigSystemCallLoop
  mov x9, x0
1:
  mov x8, #173  // getppid
  svc #0
  subs x9, x9, #1
  b.ne 1b
  mov x0, #0
  ret

#endif

  .section .note.GNU-stack, "", %progbits
