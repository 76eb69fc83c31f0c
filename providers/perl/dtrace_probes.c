/*    dtrace_probes.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * What the hooks in mydtrace.h call.  Included by util.c.
 *
 * Each probe has one site, because a tracer pays for every site that it
 * attaches to.  Nothing here runs Perl code or changes errno.
 */

#include "dtrace_names.c"
#include "dtrace_origin.c"
#include "dtrace_frames.c"
#include "dtrace_layout.c"

#ifdef rpp_invoke_xs
#  define DTRACE_INVOKE_XS(cv) rpp_invoke_xs(cv)
#else
#  define DTRACE_INVOKE_XS(cv) CvXSUB(cv)(aTHX_ cv)
#endif

#ifdef PERL_DTRACE_METER
union dtrace_guards PL_dtrace_guards __attribute__((
    used, section(".probes"))) = { { 0, 0, 0, { 0 }, 0, 0, 0, 0, 0, 0 } };
#endif

#ifdef PERL_DTRACE_OP_GATE
union dtrace_op_gate PL_dtrace_op_gate
    __attribute__((used, section(".probes"))) = { 0 };
#endif

PERL_DTRACE_HOOK void Perl_dtrace_fire_sub(pTHX_ const dtrace_stack *stack,
                                           const dtrace_frame *frame,
                                           bool is_entry, int flags);
PERL_DTRACE_HOOK void Perl_dtrace_fire_done(const char *file, int status);

/* Every entry to and return from a sub, Perl or XS, ends up here. */

void
Perl_dtrace_fire_sub(pTHX_ const dtrace_stack *stack, const dtrace_frame *frame,
                     bool is_entry, int flags)
{
    const char *const name = stack->text + frame->name;
    const char *const file = stack->text + frame->file;
    const char *const package = stack->text + frame->package;
    const int line = (int)frame->line;
    const int depth = frame->depth;

#ifdef PERL_DTRACE_METER
    __asm__(".set PL_dtrace_sub_entry_semaphore, PL_dtrace_guards\n"
            ".set PL_dtrace_sub_return_semaphore, PL_dtrace_guards + 2\n"
            ".set PL_dtrace_xs_entry_semaphore, PL_dtrace_guards + 8\n"
            ".set PL_dtrace_xs_return_semaphore, PL_dtrace_guards + 10");
#endif
    DTRACE_NOTE_DEPTH(is_entry ? depth : depth - 1);
    flags |= frame->flags;
    if (frame->kind == DTRACE_SUB) {
        if (is_entry && PERL_SUB_ENTRY_ENABLED())
            PERL_SUB_ENTRY(name, file, line, package, depth, flags);
        if (!is_entry && PERL_SUB_RETURN_ENABLED())
            PERL_SUB_RETURN(name, file, line, package, depth, flags);
    }
    else {
        if (is_entry && PERL_XS_ENTRY_ENABLED())
            PERL_XS_ENTRY(name, file, line, package, depth, flags);
        if (!is_entry && PERL_XS_RETURN_ENABLED())
            PERL_XS_RETURN(name, file, line, package, depth, flags);
    }
}

void
Perl_dtrace_fire_done(const char *file, int status)
{
    if (PERL_LOAD_DONE_ENABLED())
        PERL_LOAD_DONE(file, status);
}

/* Drops the top frame, whose call did not come to its end.  A sub's context
 * has its own hook for that; if its frame is here, it left unobserved. */

static void
S_dtrace_abandon(pTHX_ dtrace_stack *stack)
{
    const dtrace_frame *const frame = &stack->frames[--stack->count];

    if (!frame->owner) /* a signal handler died before it was announced */
        return;
    if (frame->kind == DTRACE_XS)
        Perl_dtrace_fire_sub(aTHX_ stack, frame, FALSE, PERL_DTRACEf_UNWIND);
    else if (frame->kind == DTRACE_LOAD)
        Perl_dtrace_fire_done(stack->text + frame->name, 1);
}

/* Drops the frames of all calls but those running in context cxix or below,
 * and returns the top one that is left. */

static const dtrace_frame *
S_dtrace_trim(pTHX_ dtrace_stack *stack, I32 cxix)
{
    const dtrace_frame *top;

    while ((top = S_dtrace_top(stack))
           && !S_dtrace_is_live(PL_curstackinfo, top, cxix))
        S_dtrace_abandon(aTHX_ stack);
    return top;
}

/* Makes the frames agree with the contexts up to cxix.  Subs that were entered
 * unobserved get their names only when they return, as a context's CV may be
 * half freed by now. */

static dtrace_stack *
S_dtrace_settle(pTHX_ I32 cxix)
{
    dtrace_stack *const stack = S_dtrace_stack(aTHX);
    const dtrace_frame *const top = S_dtrace_trim(aTHX_ stack, cxix);
    I32 i;

    for (i = top ? top->cxix + 1 : 0; i <= cxix; i++) {
        if (S_dtrace_is_call(&cxstack[i]))
            S_dtrace_push(aTHX_ stack, DTRACE_SUB, i);
    }
    return stack;
}

/* Closes the XS calls and loads that were started in context cxix or above. */

void
Perl_dtrace_unwind(pTHX_ I32 cxix)
{
    dtrace_stack *const stack = S_dtrace_find_stack(PL_curstackinfo);
    const dtrace_frame *top;

    if (!stack)
        return;

    if (!PERL_DTRACE_SUBS_ENABLED() && !PERL_DTRACE_XS_ENABLED()
        && !PERL_DTRACE_LOADS_ENABLED()) {
        /* The last tracer has gone. */
        S_dtrace_stack_free(aTHX_ NULL, S_dtrace_magic(PL_curstackinfo));
        return;
    }

    while ((top = S_dtrace_top(stack))
           && !S_dtrace_is_live(PL_curstackinfo, top,
                                top->kind == DTRACE_SUB ? cxix : cxix - 1))
        S_dtrace_abandon(aTHX_ stack);
}

/* Adds a frame for the sub of the current context. */

static dtrace_stack *
S_dtrace_open_sub(pTHX)
{
    dtrace_stack *const stack = S_dtrace_settle(aTHX_ cxstack_ix - 1);
    dtrace_frame *const frame =
        S_dtrace_push(aTHX_ stack, DTRACE_SUB, cxstack_ix);
    const PERL_CONTEXT *const cx = CX_CUR();
    dtrace_names names;

    if (CxMULTICALL(cx))
        frame->flags = PERL_DTRACEf_CALLBACK;
    S_dtrace_name_sub(cx->blk_sub.cv, &names);
    S_dtrace_set_names(stack, &names, cx->blk_sub.cv);
    return stack;
}

void
Perl_dtrace_sub_entry(pTHX_ int flags)
{
    const dtrace_stack *stack;

    if (CxTYPE(CX_CUR()) != CXt_SUB) /* goto &sub in a format */
        return;
    stack = S_dtrace_open_sub(aTHX);
    Perl_dtrace_fire_sub(aTHX_ stack, S_dtrace_top(stack), TRUE, flags);
}

/* Fires sub-return for the current context, whose frame may be missing. */

static void
S_dtrace_close_sub(pTHX_ int flags)
{
    PERL_CONTEXT *const cx = CX_CUR();
    dtrace_stack *stack;
    const dtrace_frame *top;

    Perl_dtrace_unwind(aTHX_ cxstack_ix);
    stack = S_dtrace_stack(aTHX);
    top = S_dtrace_top(stack);
    if (!top || top->cxix != cxstack_ix || top->owner != cx->blk_sub.cv)
        stack = S_dtrace_open_sub(aTHX);

    /* Destructors can yet run, and exit, before the context is popped. */
    cx->blk_u16 &= ~CXp_DTRACE_OPEN;
    cx->blk_u16 |= CXp_DTRACE_CLOSED;
    Perl_dtrace_fire_sub(aTHX_ stack, &stack->frames[--stack->count], FALSE,
                         flags);
}

void
Perl_dtrace_sub_return(pTHX_ int flags)
{
    const PERL_CONTEXT *const cx = CX_CUR();

    if (CxTYPE(cx) == CXt_SUB && cx->blk_sub.cv
        && (S_dtrace_is_call(cx) || (cx->blk_u16 & CXp_DTRACE_OPEN)))
        S_dtrace_close_sub(aTHX_ flags);
}

void
Perl_dtrace_probe_call(pTHX_ CV *cv, bool is_call)
{
    PERL_ARGS_ASSERT_DTRACE_PROBE_CALL;
    PERL_UNUSED_ARG(cv);

    if (is_call)
        Perl_dtrace_sub_entry(aTHX_ 0);
    else
        Perl_dtrace_sub_return(aTHX_ 0);
}

/* Is the current context that of a sort sub or a MULTICALL callback? */

static bool
S_dtrace_in_callback(pTHX)
{
    const U8 mask = CXTYPEMASK | CXp_MULTICALL | CXp_SUB_RE;

    return cxstack_ix >= 0
           && (CX_CUR()->cx_type & mask) == (CXt_SUB | CXp_MULTICALL);
}

/* A run loop is starting.  MULTICALL is compiled into extensions, so this is
 * the only sign that the core gets of each call. */

static bool
S_dtrace_starts_callback(pTHX)
{
    const CV *const cv =
        S_dtrace_in_callback(aTHX) ? CX_CUR()->blk_sub.cv : NULL;

    return cv && !CvISXSUB(cv) && PL_op == CvSTART(cv);
}

/* Is it one of Perl's?  A module's run loop has no hook, and there a late entry
 * keeps the count. */

static bool
S_dtrace_runs_core_loop(pTHX)
{
    return PL_runops == Perl_runops_standard || PL_runops == Perl_runops_debug;
}

void
Perl_dtrace_callback_entry(pTHX)
{
    if (S_dtrace_starts_callback(aTHX))
        Perl_dtrace_sub_entry(aTHX_ 0);
}

void
Perl_dtrace_callback_return(pTHX)
{
    if (!S_dtrace_in_callback(aTHX))
        return;

    if (!(CX_CUR()->blk_u16 & CXp_DTRACE_OPEN)
        && !S_dtrace_runs_core_loop(aTHX))
        Perl_dtrace_sub_entry(aTHX_ 0);
    S_dtrace_close_sub(aTHX_ 0);
}

/* Calls an XS sub between its two probes.  If it never comes back,
 * Perl_dtrace_unwind() fires the second. */

void
Perl_dtrace_call_xs(pTHX_ CV *cv, int flags)
{
    dtrace_stack *stack = S_dtrace_settle(aTHX_ cxstack_ix);
    dtrace_frame *frame = S_dtrace_push(aTHX_ stack, DTRACE_XS, cxstack_ix);
    dtrace_names names; /* its address is unique to this call */
    SSize_t count;

    frame->flags = flags & PERL_DTRACEf_CALLBACK;
    S_dtrace_name_sub(cv, &names);
    S_dtrace_set_names(stack, &names, &names);
    count = stack->count;
    Perl_dtrace_fire_sub(aTHX_ stack, frame, TRUE, flags);

    DTRACE_INVOKE_XS(cv);

    /* The frame is gone if the tracer went, or a "last" jumped over us. */
    stack = S_dtrace_find_stack(PL_curstackinfo);
    if (!stack || stack->count < count
        || stack->frames[count - 1].owner != &names)
        return;
    while (stack->count > count)
        S_dtrace_abandon(aTHX_ stack);
    Perl_dtrace_fire_sub(aTHX_ stack, &stack->frames[--stack->count], FALSE, 0);
}

void
Perl_dtrace_probe_load(pTHX_ const char *name, bool is_loading)
{
    PERL_ARGS_ASSERT_DTRACE_PROBE_LOAD;

    if (is_loading) {
        dtrace_stack *const stack = S_dtrace_settle(aTHX_ cxstack_ix);
        const dtrace_frame *const frame =
            S_dtrace_push(aTHX_ stack, DTRACE_LOAD, cxstack_ix);
        dtrace_names names;
        const char *file;

        names.name = S_dtrace_pv_text(name);
        names.file = names.package = S_dtrace_pv_text(NULL);
        names.line = 0;
        S_dtrace_set_names(stack, &names, name);
        file = stack->text + frame->name;
        if (PERL_LOADING_FILE_ENABLED())
            PERL_LOADING_FILE(file);
    }
    else {
        char buffer[DTRACE_TEXT_MAX];
        const char *const file = buffer;

        S_dtrace_copy_text(buffer, S_dtrace_pv_text(name));
        PERL_LOADED_FILE(file);
    }
}

/* The load that was started in context cxix is over. */

void
Perl_dtrace_load_done(pTHX_ I32 cxix, bool failed)
{
    dtrace_stack *const stack = S_dtrace_find_stack(PL_curstackinfo);
    const dtrace_frame *const top =
        stack ? S_dtrace_trim(aTHX_ stack, cxix) : NULL;

    if (top && top->kind == DTRACE_LOAD && top->cxix == cxix) {
        stack->count--;
        Perl_dtrace_fire_done(stack->text + top->name, failed);
    }
}

/* Constant folding tries an expression, and drops it if it dies. */
#define DTRACE_IS_FOLDING (PL_warnhook == PERL_WARNHOOK_FATAL)

void
Perl_dtrace_die(pTHX_ SV *exception)
{
    char buffers[2][DTRACE_TEXT_MAX];
    const char *const message = buffers[0];
    const char *const file = buffers[1];
    const int line = PL_curcop ? (int)CopLINE(PL_curcop) : 0;
    dSAVE_ERRNO;

    if (DTRACE_IS_FOLDING)
        return;

    if (PERL_DTRACE_ORIGINS_WANTED())
        S_dtrace_note_thrown(aTHX_ exception);
    if (PERL_DIE_ENABLED()) {
        S_dtrace_copy_exception(aTHX_ buffers[0], exception);
        S_dtrace_copy_text(
            buffers[1],
            S_dtrace_pv_text(PL_curcop ? CopFILE(PL_curcop) : NULL));
        PERL_DIE(message, file, line);
    }
    RESTORE_ERRNO;
}

static void S_dtrace_count_exception(pTHX_ const COP *origin,
                                     const char *summary);

void
Perl_dtrace_exception(pTHX_ SV *exception)
{
    char buffers[2][DTRACE_TEXT_MAX];
    const char *const summary = buffers[0];
    const char *const file = buffers[1];
    const COP *origin;
    dSAVE_ERRNO;

    origin = DTRACE_IS_FOLDING ? NULL : S_dtrace_origin(aTHX_ exception);
    if (origin)
        S_dtrace_copy_summary(aTHX_ buffers[0], exception);
    if (origin && PERL_EXCEPTION_ENABLED()) {
        const int line = (int)CopLINE(origin);

        S_dtrace_copy_text(buffers[1], S_dtrace_pv_text(CopFILE(origin)));
        PERL_EXCEPTION(summary, file, line);
    }
    if (PERL_DTRACE_CHURN_METERED())
        S_dtrace_count_exception(aTHX_ origin, summary);
    RESTORE_ERRNO;
}

void
Perl_dtrace_probe_op(pTHX_ const OP *op)
{
    char buffer[DTRACE_TEXT_MAX];
    const char *name = buffer;

    PERL_ARGS_ASSERT_DTRACE_PROBE_OP;

    if (UNLIKELY(op->op_type == OP_CUSTOM)) {
        dSAVE_ERRNO; /* its name is looked up */
        S_dtrace_copy_text(buffer, S_dtrace_pv_text(OP_NAME(op)));
        RESTORE_ERRNO;
    }
    else
        name = S_dtrace_touch(PL_op_name[op->op_type]);

#ifdef PERL_DTRACE_OP_GATE
    __asm__(".set PL_dtrace_op_semaphore, PL_dtrace_op_gate + 6");
#endif
    PERL_OP_ENTRY(name);
}

void
Perl_dtrace_probe_phase(pTHX_ enum perl_phase phase)
{
    const char *const new_phase = S_dtrace_touch(PL_phase_names[phase]);
    const char *const old_phase = S_dtrace_touch(PL_phase_names[PL_phase]);

    PERL_PHASE_CHANGE(new_phase, old_phase);
}

#ifdef PERL_DTRACE_METER
#  include "dtrace_meter.c"
#  include "dtrace_site.c"
#  include "dtrace_span.c"
#endif
#include "dtrace_churn.c"
#include "dtrace_census.c"
#include "dtrace_paths.c"
#include "dtrace_holders.c"
#include "dtrace_cycles.c"
#include "dtrace_memory.c"

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
