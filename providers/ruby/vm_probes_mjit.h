/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_mjit.h - makes MJIT's code leave calls to the interpreter while they are watched.
 *
 * Included from mjit_compile.c.
 */

#include "ruby/version.h"
#include "vm_probes.h"

/* Any other instruction with a call site cancels the code before it calls, or becomes a send. */
static bool
probed_insn_p(int insn)
{
#if RUBY_API_VERSION_MAJOR >= 3
    if (insn == BIN(objtostring)) return true;
#endif
    return insn == BIN(send) || insn == BIN(opt_send_without_block) || insn == BIN(invokesuper) ||
           insn == BIN(invokeblock) || insn == BIN(opt_eq) || insn == BIN(opt_neq) ||
           insn == BIN(opt_not) || insn == BIN(opt_nil_p);
}

/* The code is only ever loaded into this process or a fork of it, so it can hold an address. */
static void
compile_probe_guard(FILE *f, int insn, unsigned int pos, const struct compile_status *status,
                    const struct compile_branch *branch)
{
    const VALUE word = (VALUE)rb_vm_probe_guards.word;

    /* An inlined method is a few instructions, and its caller has just checked. */
    if (!probed_insn_p(insn) || !status->inlined_iseqs) return;
    fprintf(f, "if (UNLIKELY(((const volatile uint64_t *)0x%" PRIxVALUE ")[0] |\n", word);
    fprintf(f, "             ((const volatile uint64_t *)0x%" PRIxVALUE ")[1])) {\n", word);
    fprintf(f, "    reg_cfp->pc = original_body_iseq + %u;\n", pos);
    fprintf(f, "    reg_cfp->sp = vm_base_ptr(reg_cfp) + %u;\n", branch->stack_size);
    fprintf(f, "    goto cancel;\n");
    fprintf(f, "}\n");
}
