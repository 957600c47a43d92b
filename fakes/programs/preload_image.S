// The preload library, as bytes in the perfrig program.
  .section .rodata
  .globl perfrig_preload_begin, perfrig_preload_end
perfrig_preload_begin:
  .incbin PERFRIG_PRELOAD_LIBRARY
perfrig_preload_end:
  .section .note.GNU-stack, "", %progbits
