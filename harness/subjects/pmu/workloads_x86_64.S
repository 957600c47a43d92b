// See workloads.h. Each loop takes its number of iterations, at least 1, and has the same counts as
// its twin in workloads_arm64.S.
#if defined(__x86_64__)

  .intel_syntax noprefix

  .macro label name
  .globl \name
\name:
  .endm

  .macro function name
  .p2align 6
  .type \name, @function
  label \name
  .endm

  .text

function PerfrigPlainLoop
  dec rdi
  jnz PerfrigPlainLoop
  ret

// The nop keeps the last branch from fusing with the dec, which would blur its address.
function PerfrigJumpLoop
  inc eax
label perfrig_jump_1
  jmp perfrig_landing_1
  .fill 32, 1, 0xcc
label perfrig_landing_1
  inc ecx
label perfrig_jump_2
  jmp perfrig_landing_2
  .fill 32, 1, 0xcc
label perfrig_landing_2
  dec rdi
  nop
label perfrig_jump_3
  jnz PerfrigJumpLoop
  ret

function PerfrigCallLoop
label perfrig_call_site
  call perfrig_callee
  dec rdi
  nop
  jnz PerfrigCallLoop
  ret
  .p2align 5, 0xcc
label perfrig_callee
  ret

// Both take a branch on the top bit of a linear congruential generator; one masks that bit off.
function PerfrigSteadyLoop
  xor esi, esi
  jmp 1f
function PerfrigCoinLoop
  mov rsi, 1 << 63
1:
  mov rdx, 6364136223846793005
  mov rax, rdi
2:
  imul rax, rdx
  inc rax
  test rax, rsi
  jz 3f
  .fill 8, 1, 0x90
3:
  dec rdi
  jnz 2b
  ret

function PerfrigLoadLoop
  lea rsi, [rip + perfrig_arena + 128]
1:
  .irp slot, 0, 1, 2, 3
  mov eax, [rsi + 256 * \slot]
  .endr
  dec rdi
  jnz 1b
  ret

function PerfrigStoreLoop
  lea rsi, [rip + perfrig_arena + 128]
label perfrig_stores
  .irp slot, 0, 1, 2, 3
  mov [rsi + 256 * \slot], edi
  .endr
label perfrig_stores_end
  dec rdi
  jnz perfrig_stores
  ret

// Each link holds the offset of the next, so that no prefetcher can take it for a pointer.
function PerfrigNearWalk
  mov eax, 64
  jmp 1f
function PerfrigFarWalk
  xor eax, eax
1:
  lea rsi, [rip + perfrig_arena]
label perfrig_walk_load
  mov eax, [rsi + rax]
  dec rdi
  jnz perfrig_walk_load
  ret

// Takes a number of slots.
function PerfrigFlushArena
  lea rsi, [rip + perfrig_arena]
1:
  clflush [rsi]
  add rsi, 256
  dec rdi
  jnz 1b
  mfence
  ret

function PerfrigSystemCallLoop
  mov eax, 110  // getppid
  syscall
  dec rdi
  jnz PerfrigSystemCallLoop
  xor eax, eax
  ret

#endif

  .section .note.GNU-stack, "", %progbits
