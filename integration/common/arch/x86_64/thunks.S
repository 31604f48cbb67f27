/* The thunks of integration/common/arch/thunks.h, for x86-64. Replacing a stub's return address
 * does not mislead the collector, which finds the OCaml caller through Caml_state. */
        .text

/* Native code calls caml_c_call with the stub's address in %rax, and the runtime's version goes
 * on to call %rax. We put `enter` there instead, and pass the stub in %xmm15, which no release's
 * version touches. Calls of the runtime's own primitives are left alone. */
        .irp    entry, caml_c_call, caml_c_call_stack_args
        .globl  \entry
        .type   \entry, @function
        .weak   treealloc_real_\entry
\entry:
        .cfi_startproc
        endbr64
        cmpq    __start_treealloc_runtime@GOTPCREL(%rip), %rax
        jb      1f
        cmpq    __stop_treealloc_runtime@GOTPCREL(%rip), %rax
        jb      2f
1:      movq    %rax, %xmm15
        leaq    enter(%rip), %rax
2:      jmp     *treealloc_real_\entry@GOTPCREL(%rip)
        .cfi_endproc
        .size   \entry, . - \entry
        .endr

/* Thunk N stands in for the stub in ta_thunk_table[N]; thunk_table.c has the layout and the
 * sizes. While the entry has passes left, the thunk jumps straight to the stub. */
        .globl  ta_thunks
        .hidden ta_thunks, ta_thunk_table
        .p2align 5
ta_thunks:
        .set    number, 0
        .rept   4096
        endbr64
        decq    ta_thunk_table + 24 * number + 16(%rip)
        js      1f
        jmp     *ta_thunk_table + 24 * number(%rip)
1:      movlps  ta_thunk_table + 24 * number + 8(%rip), %xmm15
        jmp     enter
        .set    number, number + 1
        .org    ta_thunks + 32 * number, 0xcc /* an error if the thunk is longer */
        .endr

/* Calls ta_stub_starts and jumps to the function that it returns. The stack and the argument
 * registers are as the stub expects them, and the target is in %xmm15. */
        .type   enter, @function
enter:
        .cfi_startproc
        endbr64
        subq    $120, %rsp
        .cfi_adjust_cfa_offset 120
        .set    offset, 0
        .irp    register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
        movq    %\register, offset(%rsp)
        .set    offset, offset + 8
        .endr
        movq    %xmm15, %rdi
        movq    %rsp, %rsi
        leaq    120(%rsp), %rdx
        movq    %r15, %rcx
        call    ta_stub_starts
        movq    %rax, %r11
        .set    offset, 0
        .irp    register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
        movq    offset(%rsp), %\register
        .set    offset, offset + 8
        .endr
        addq    $120, %rsp
        .cfi_adjust_cfa_offset -120
        jmp     *%r11
        .cfi_endproc
        .size   enter, . - enter

/* An unwinder looks up the byte before a return address. The nop gives that byte unwind
 * information which says that the stack ends here, and that ta_stub_unwinds must be asked about any
 * C++ exception that comes this far. */
        .globl  ta_stub_return, ta_stub_rethrow
        .hidden ta_stub_return, ta_stub_starts, ta_stub_returns
        .hidden ta_stub_rethrow, ta_stub_unwinds, ta_stub_throws_on
        .type   return_from_stub, @function
return_from_stub:
        .cfi_startproc
        .cfi_personality 0x1b, ta_stub_unwinds /* a signed offset of 32 bits */
        .cfi_undefined rip
        nop
ta_stub_return:
        subq    $32, %rsp
        .cfi_def_cfa_offset 32
        .cfi_offset rip, -8
        movq    %rax, 0(%rsp)
        movq    %xmm0, 8(%rsp)
        movq    %rsp, %rdi
        leaq    24(%rsp), %rsi
        call    ta_stub_returns
        movq    %rax, %r11
        movq    0(%rsp), %rax
        movq    8(%rsp), %xmm0
        addq    $32, %rsp
        .cfi_undefined rip
        notrack jmp *%r11 /* a return address has no endbr64 */
        .cfi_endproc
        .size   return_from_stub, . - return_from_stub

/* The unwinder comes here with the exception in %rax, and the stack as if the stub had returned.
 * This makes it look as if the stub's caller had called ta_stub_throws_on instead. */
        .type   ta_stub_rethrow, @function
ta_stub_rethrow:
        .cfi_startproc
        .cfi_undefined rip
        endbr64
        subq    $8, %rsp
        movq    %rax, %rdi
        movq    %rsp, %rsi
        jmp     ta_stub_throws_on
        .cfi_endproc
        .size   ta_stub_rethrow, . - ta_stub_rethrow

/* Control-flow protection (-fcf-protection). A program has a feature only if all its objects claim
 * it. This code suits indirect branch tracking. It must not claim the shadow stack, because it
 * replaces return addresses, so a checked program runs without that. */
        .section .note.gnu.property, "a", @note
        .p2align 3
        .long   4, 16, 5   /* the sizes of the name and the contents, and NT_GNU_PROPERTY_TYPE_0 */
        .asciz  "GNU"
        .long   0xc0000002 /* GNU_PROPERTY_X86_FEATURE_1_AND */
        .long   4, 1       /* its size, and GNU_PROPERTY_X86_FEATURE_1_IBT */
        .p2align 3

        .section .note.GNU-stack, "", @progbits
