/* A feature record of version 1, as libraries in the field have it. */
.section .note.gpudibs,"a",%note
.balign 4
.long 8, 2f - 1f, 1
.asciz "gpudibs"
1: .asciz "CUDA=WITH_CUDA\nCPU_AVX2=__AVX2__\nDEBUG=0\nOWN=1\nreason: FORCE_CPU=1 is set\n"
.balign 4
2:
