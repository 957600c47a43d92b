// The preload libraries, as bytes in the perfrig program.
  .macro embed name, path
  .globl \name\()_begin, \name\()_end
\name\()_begin:
  .incbin "\path"
\name\()_end:
  .endm

  .section .rodata
  embed perfrig_preload, PERFRIG_MOCK_LIBRARY
  embed perfrig_fork_server, PERFRIG_FORK_SERVER_LIBRARY
  .section .note.GNU-stack, "", %progbits
