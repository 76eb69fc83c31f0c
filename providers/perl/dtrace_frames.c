/*    dtrace_frames.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * The calls and loads in progress, recorded while a tracer is attached.
 * Included by dtrace_probes.c.
 *
 * The context stack is not enough to pair each entry with a return: an XS sub
 * has no context, and a sub can be renamed or freed while it runs.
 *
 * Each stackinfo has its own frames, so they follow threads and coroutines.
 * Only those of the current stackinfo are ever written, which lets an unsafe
 * signal handler, on a stackinfo of its own, interrupt this code.  They hang
 * from the argument stack as magic, and are freed with it: PERL_SI cannot
 * grow, since some extensions allocate their own.
 *
 * Tracers come and go, so a sub may have no frame, and a frame may outlast its
 * sub.  Two spare bits of the sub's context tell which; cx_pushsub() clears
 * them, also in extensions that were compiled without probes.
 */

#define CXp_DTRACE_OPEN   0x4000 /* in blk_u16: this call has a frame */
#define CXp_DTRACE_CLOSED 0x8000 /* sub-return has fired for it */

typedef enum { DTRACE_SUB, DTRACE_XS, DTRACE_LOAD } dtrace_kind;

typedef struct {
    dtrace_kind kind;
    I32 cxix;          /* a sub's own context, else the one that was current */
    I32 depth;         /* a load has the depth of its caller */
    int flags;         /* those that entry and return share */
    const void *owner; /* identifies the call; never dereferenced */
    line_t line;
    STRLEN name; /* this and the rest are offsets into the text */
    STRLEN file;
    STRLEN package;
    STRLEN end;
} dtrace_frame;

typedef struct {
    dtrace_frame *frames;
    SSize_t count;
    SSize_t frames_max;
    char *text;
    STRLEN text_max;
} dtrace_stack;

#ifndef PERL_DTRACE_METER
bool PL_dtrace_has_frames = FALSE;
#endif

/* One interpreter can run another on its own thread: threads->create calls
 * CLONE in the new one, and join calls its destructors.  A tracer sees only
 * the thread, so such a guest continues from the depth of its host. */

#if defined(USE_ITHREADS) && defined(__GNUC__)
static __thread struct {
    const void *interpreter; /* the first to fire a probe on this thread */
    I32 depth;
} dtrace_host;

#  define DTRACE_BASE_DEPTH                                                    \
    (dtrace_host.interpreter == aTHX ? 0 : dtrace_host.depth)
#  define DTRACE_NOTE_DEPTH(now)                                               \
    do {                                                                       \
      if (!dtrace_host.interpreter)                                            \
        dtrace_host.interpreter = aTHX;                                        \
      if (dtrace_host.interpreter == aTHX)                                     \
        dtrace_host.depth = (now);                                             \
    } while (0)
#else
#  define DTRACE_BASE_DEPTH      0
#  define DTRACE_NOTE_DEPTH(now) PERL_UNUSED_CONTEXT
#endif

static int
S_dtrace_stack_free(pTHX_ SV *sv, MAGIC *mg)
{
    dtrace_stack *const stack = (dtrace_stack *)mg->mg_ptr;

    PERL_UNUSED_CONTEXT;
    PERL_UNUSED_ARG(sv);

    mg->mg_ptr = NULL;
    if (stack) {
        dSAVE_ERRNO;
        Safefree(stack->frames);
        Safefree(stack->text);
        Safefree(stack);
        RESTORE_ERRNO;
    }
    return 0;
}

/* A clone starts as if the tracer had only just attached. */

static int
S_dtrace_stack_dup(pTHX_ MAGIC *mg, CLONE_PARAMS *param)
{
    PERL_UNUSED_CONTEXT;
    PERL_UNUSED_ARG(param);

    mg->mg_ptr = NULL;
    return 0;
}

static const MGVTBL dtrace_stack_vtbl = {
    NULL, NULL, NULL, NULL, S_dtrace_stack_free, NULL, S_dtrace_stack_dup, NULL
};

static MAGIC *
S_dtrace_magic(const PERL_SI *si)
{
    MAGIC *mg = SvMAGIC(si->si_stack);

    while (mg && mg->mg_virtual != &dtrace_stack_vtbl)
        mg = mg->mg_moremagic;
    return mg;
}

/* The frames of a stackinfo, or NULL. */

static dtrace_stack *
S_dtrace_find_stack(const PERL_SI *si)
{
    const MAGIC *const mg = S_dtrace_magic(si);

    return mg ? (dtrace_stack *)mg->mg_ptr : NULL;
}

/* The frames of the current stackinfo. */

static dtrace_stack *
S_dtrace_stack(pTHX)
{
    dtrace_stack *stack = S_dtrace_find_stack(PL_curstackinfo);

    if (UNLIKELY(!stack)) {
        MAGIC *mg = S_dtrace_magic(PL_curstackinfo);
        dSAVE_ERRNO;

        if (!mg) {
            SV *const av = MUTABLE_SV(PL_curstackinfo->si_stack);

            mg = sv_magicext(av, NULL, PERL_MAGIC_ext, &dtrace_stack_vtbl, NULL,
                             0);
            mg->mg_flags |= MGf_DUP;
            SvRMAGICAL_off(av);
        }
        Newxz(stack, 1, dtrace_stack);
        mg->mg_ptr = (char *)stack;
        PL_dtrace_has_frames = TRUE;
        RESTORE_ERRNO;
    }
    return stack;
}

static dtrace_frame *
S_dtrace_top(const dtrace_stack *stack)
{
    return stack->count ? &stack->frames[stack->count - 1] : NULL;
}

/* Is the frame's call still running, in context cxix or below? */

static bool
S_dtrace_is_live(const PERL_SI *si, const dtrace_frame *frame, I32 cxix)
{
    const PERL_CONTEXT *cx;

    if (frame->cxix > cxix)
        return FALSE;
    if (frame->kind != DTRACE_SUB)
        return TRUE;
    cx = &si->si_cxstack[frame->cxix];
    return CxTYPE(cx) == CXt_SUB && (cx->blk_u16 & CXp_DTRACE_OPEN);
}

/* Does the context itself show that a sub is running?  That of a callback is
 * also there between calls, and that of a regex code block is no call. */

static bool
S_dtrace_is_call(const PERL_CONTEXT *cx)
{
    return CxTYPE(cx) == CXt_SUB && !CxMULTICALL(cx)
           && !(cx->blk_u16 & CXp_DTRACE_CLOSED);
}

/* The depth of the innermost call on this stackinfo and those below it. */

static I32
S_dtrace_depth(pTHX_ const PERL_SI *si)
{
    I32 unrecorded = 0;

    PERL_UNUSED_CONTEXT;

    for (; si; si = si->si_prev) {
        const dtrace_stack *const stack = S_dtrace_find_stack(si);
        SSize_t count = stack ? stack->count : 0;
        I32 cxix;

        while (count
               && !S_dtrace_is_live(si, &stack->frames[count - 1], si->si_cxix))
            count--;
        cxix = count ? stack->frames[count - 1].cxix : -1;
        while (++cxix <= si->si_cxix)
            unrecorded += S_dtrace_is_call(&si->si_cxstack[cxix]);
        if (count)
            return stack->frames[count - 1].depth + unrecorded;
    }
    return DTRACE_BASE_DEPTH + unrecorded;
}

/* Adds a frame without names to the current stackinfo.  Whatever is below it
 * must be live, and every running sub must be there. */

static dtrace_frame *
S_dtrace_push(pTHX_ dtrace_stack *stack, dtrace_kind kind, I32 cxix)
{
    const dtrace_frame *below;
    dtrace_frame *frame;

    if (UNLIKELY(stack->count == stack->frames_max)) {
        const SSize_t max = 2 * stack->frames_max + 16;
        dSAVE_ERRNO;

        Renew(stack->frames, max, dtrace_frame);
        stack->frames_max = max;
        RESTORE_ERRNO;
    }

    below = S_dtrace_top(stack);
    frame = &stack->frames[stack->count];
    frame->kind = kind;
    frame->cxix = cxix;
    frame->depth =
        below ? below->depth : S_dtrace_depth(aTHX_ PL_curstackinfo->si_prev);
    frame->depth += kind != DTRACE_LOAD;
    frame->flags = 0;
    frame->owner = NULL;
    frame->name = frame->end = below ? below->end : 0;
    stack->count++;

    if (kind == DTRACE_SUB) {
        cxstack[cxix].blk_u16 &= ~CXp_DTRACE_CLOSED;
        cxstack[cxix].blk_u16 |= CXp_DTRACE_OPEN;
    }
    return frame;
}

/* Gives the top frame its own copy of the names. */

static void
S_dtrace_set_names(dtrace_stack *stack, const dtrace_names *names,
                   const void *owner)
{
    dtrace_frame *const frame = S_dtrace_top(stack);
    const STRLEN size = frame->name + S_dtrace_text_size(names->name)
                        + S_dtrace_text_size(names->file)
                        + S_dtrace_text_size(names->package);
    char *text;

    if (UNLIKELY(size > stack->text_max)) {
        dSAVE_ERRNO;
        Renew(stack->text, 2 * size, char);
        stack->text_max = 2 * size;
        RESTORE_ERRNO;
    }

    text = stack->text;
    frame->file = S_dtrace_copy_text(text + frame->name, names->name) - text;
    frame->package = S_dtrace_copy_text(text + frame->file, names->file) - text;
    frame->end =
        S_dtrace_copy_text(text + frame->package, names->package) - text;
    frame->line = names->line;
    frame->owner = owner;
}

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
