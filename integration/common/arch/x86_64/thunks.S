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
        decq    ta_thunk_table + 24 * number + 16(%rip)
        js      1f
        jmp     *ta_thunk_table + 24 * number(%rip)
1:      movq    ta_thunk_table + 24 * number + 8(%rip), %xmm15
        jmp     enter
        .p2align 5
        .set    number, number + 1
        .endr

/* Calls ta_stub_starts and jumps to the function that it returns. The stack and the argument
 * registers are as the stub expects them, and the target is in %xmm15. */
        .type   enter, @function
enter:
        .cfi_startproc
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
 * information which says that the stack ends here. */
        .globl  ta_stub_return
        .hidden ta_stub_return, ta_stub_starts, ta_stub_returns
        .type   return_from_stub, @function
return_from_stub:
        .cfi_startproc
        .cfi_undefined rip
        nop
ta_stub_return:
        subq    $32, %rsp
        .cfi_def_cfa_offset 32
        .cfi_offset rip, -8
        movq    %rax, 0(%rsp)
        movq    %xmm0, 8(%rsp)
        movq    %rax, %rdi
        leaq    24(%rsp), %rsi
        call    ta_stub_returns
        movq    %rax, %r11
        movq    0(%rsp), %rax
        movq    8(%rsp), %xmm0
        addq    $32, %rsp
        .cfi_undefined rip
        jmp     *%r11
        .cfi_endproc
        .size   return_from_stub, . - return_from_stub

        .section .note.GNU-stack, "", @progbits
