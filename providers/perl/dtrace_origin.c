/*    dtrace_origin.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Whether an exception is new, where it comes from, and what it says.
 * Included by dtrace_probes.c.
 *
 * Whatever counts exceptions calls S_dtrace_origin() before $SIG{__DIE__}
 * runs, and S_dtrace_note_thrown() after it.  Both only read the interpreter.
 */

/* An eval context, or none if si is NULL. */
typedef struct {
    const PERL_SI *si;
    I32 cxix;
} dtrace_catcher;

/* Enough to know an exception again.  Holding it would put off its DESTROY. */
typedef struct {
    const void *referent; /* never dereferenced, like origin */
    STRLEN len;
    U32 hash;
    const void *origin;
    I32 origin_cxix;     /* the contexts above it only throw */
    dtrace_catcher next; /* what would catch it if it were thrown again */
    bool perl_rethrows;
} dtrace_thrown;

#if defined(USE_ITHREADS) && defined(__GNUC__)
#  define DTRACE_PER_THREAD __thread
#else
#  define DTRACE_PER_THREAD
#endif

/* The last exception.  Destructors run while it is on its way, so those that
 * they throw have the second element. */
static DTRACE_PER_THREAD dtrace_thrown dtrace_last_thrown[2];

/* The innermost eval at or below context cxix of a stackinfo. */

static dtrace_catcher
S_dtrace_catcher(const PERL_SI *si, I32 cxix)
{
    dtrace_catcher catcher;

    while (si && (cxix < 0 || CxTYPE(&si->si_cxstack[cxix]) != CXt_EVAL)) {
        if (--cxix < 0 && (si = si->si_prev))
            cxix = si->si_cxix;
    }
    catcher.si = si;
    catcher.cxix = si ? cxix : -1;
    return catcher;
}

/* Is there a stackinfo of this type above the given one? */

static bool
S_dtrace_is_inside(pTHX_ I32 type, const PERL_SI *bottom)
{
    const PERL_SI *si = PL_curstackinfo;

    while (si != bottom && si->si_type != type)
        si = si->si_prev;
    return si != bottom;
}

#define DTRACE_LAST_THROWN                                                     \
  (&dtrace_last_thrown[S_dtrace_is_inside(aTHX_ PERLSI_DESTROY, NULL)])

/* The first line of a message, less the " at FILE line N." that ends it. */

static dtrace_text
S_dtrace_first_line(const SV *message)
{
    static const char at[] = " at ", line[] = " line ";
    dtrace_text text = S_dtrace_pv_text(NULL);
    const char *end, *cut;

    if (!SvPOKp(message))
        return text;
    text.pv = SvPVX_const(message);
    end = text.pv + SvCUR(message);
    while (text.pv < end && isSPACE(*text.pv))
        text.pv++;
    if ((cut = (const char *)memchr(text.pv, '\n', end - text.pv)))
        end = cut;
    if (end > text.pv && end[-1] == '.'
        && (cut = rninstr(text.pv, end, line, line + sizeof(line) - 1))
        && isDIGIT(cut[sizeof(line) - 1])
        && (cut = rninstr(text.pv, cut, at, at + sizeof(at) - 1)))
        end = cut;
    text.len = end - text.pv;
    return text;
}

/* Writes what like exceptions have in common to a buffer of DTRACE_TEXT_MAX
 * bytes.  For a reference that is its class, and its message if it keeps one
 * where most classes do. */

static void
S_dtrace_copy_summary(pTHX_ char *to, SV *exception)
{
    SV *const referent = SvROK(exception) ? SvRV(exception) : NULL;
    SV **message = NULL;
    dtrace_text text;
    STRLEN used;

    if (!referent) {
        S_dtrace_copy_text(to, S_dtrace_first_line(exception));
        return;
    }

    text = SvOBJECT(referent) ? S_dtrace_stash_text(SvSTASH(referent))
                              : S_dtrace_pv_text(sv_reftype(referent, FALSE));
    used = S_dtrace_copy_text(to, text) - to - 1;

    /* Looking in a tied hash runs code, and in a restricted one can die. */
    if (SvTYPE(referent) == SVt_PVHV && !SvMAGICAL(referent)
        && !SvREADONLY(referent)
        && !(message = hv_fetchs(MUTABLE_HV(referent), "message", 0)))
        message = hv_fetchs(MUTABLE_HV(referent), "msg", 0);
    if (!message || used > DTRACE_TEXT_MAX / 4)
        return;

    text = S_dtrace_first_line(*message);
    if (text.len > DTRACE_TEXT_MAX / 5) /* a byte can become three */
        text.len = DTRACE_TEXT_MAX / 5;
    if (text.len) {
        to[used++] = ':';
        to[used++] = ' ';
        S_dtrace_copy_text(to + used, text);
    }
}

/* Hashes the first len bytes of a string, or the summary of a reference, whose
 * address alone may have gone to another by the next time. */

static U32
S_dtrace_hash_exception(pTHX_ SV *exception, STRLEN len)
{
    char summary[DTRACE_TEXT_MAX];
    U32 hash = 0;

    if (SvROK(exception)) {
        S_dtrace_copy_summary(aTHX_ summary, exception);
        PERL_HASH(hash, summary, strlen(summary));
    }
    else if (SvPOKp(exception) && len <= SvCUR(exception))
        PERL_HASH(hash, SvPVX_const(exception), len);
    return hash;
}

/* Does the sub only throw for its caller? */

static bool
S_dtrace_is_thrower(CV *cv, bool throws_reference)
{
    HV *stash;
    const char *name = S_dtrace_hek_text(S_dtrace_sub_hek(cv, &stash)).pv;
    const char *const package = S_dtrace_stash_text(stash).pv;
    const char *const last_part = strrchr(package, ':');

    if (*name == '_')
        name++;
    return strEQ(last_part ? last_part + 1 : package, "Carp")
           || strBEGINs(package, "Carp::") || strEQ(name, "croak")
           || strEQ(name, "confess")
           || (throws_reference
               && (strEQ(name, "throw") || strEQ(name, "rethrow")
                   || strEQ(name, "throw_exception") || strEQ(name, "raise")));
}

/* The statement that is throwing, or that called a thrower, and its context.
 * As in mess_sv() and caller(), it may be one that was optimised away. */

static const COP *
S_dtrace_throwing_cop(pTHX_ bool throws_reference, I32 *context)
{
    const COP *cop = PL_curcop, *closest;
    const OP *op = PL_op;
    bool op_is_next = FALSE;
    I32 cxix;

    for (*context = cxix = cxstack_ix; cxix >= 0; cxix--) {
        const PERL_CONTEXT *const cx = &cxstack[cxix];

        if (CxTYPE(cx) == CXt_EVAL)
            break;
        if (CxTYPE(cx) != CXt_SUB)
            continue;
        if (!cx->blk_sub.cv
            || !S_dtrace_is_thrower(cx->blk_sub.cv, throws_reference))
            break;
        cop = cx->blk_oldcop;
        op = cx->blk_sub.retop;
        op_is_next = TRUE;
        *context = cxix - 1;
    }
    closest = cop ? closest_cop(cop, OpSIBLING(cop), op, op_is_next) : NULL;
    return closest ? closest : cop;
}

/* Is the current op a die whose argument cannot have been caught before? */

static bool
S_dtrace_dies_afresh(pTHX)
{
    const OP *argument;

    if (!OP_TYPE_IS(PL_op, OP_DIE) || !(PL_op->op_flags & OPf_KIDS))
        return FALSE;
    argument = OpSIBLING(cLISTOPx(PL_op)->op_first);
    return OP_TYPE_IS(argument, OP_CONST) || OP_TYPE_IS(argument, OP_BLESS)
           || OP_TYPE_IS(argument, OP_ANONHASH)
           || OP_TYPE_IS(argument, OP_ANONLIST);
}

/* The statement that an exception comes from, or NULL if it is not new.
 *
 * It is not if it leaves a __DIE__ handler, and so takes the place of the one
 * that the handler was called for.  Nor is it if it is the last exception,
 * perhaps with more text at its end, going from another statement to the next
 * eval out. */

static const COP *
S_dtrace_origin(pTHX_ SV *exception)
{
    dtrace_thrown *const last = DTRACE_LAST_THROWN;
    const dtrace_catcher catcher =
        S_dtrace_catcher(PL_curstackinfo, cxstack_ix);
    const bool is_next = last->origin && last->next.si == catcher.si
                         && last->next.cxix == catcher.cxix;
    const COP *cop;

    if (S_dtrace_is_inside(aTHX_ PERLSI_DIEHOOK, catcher.si)
        || (is_next && last->perl_rethrows))
        return NULL;

    cop = S_dtrace_throwing_cop(aTHX_ cBOOL(SvROK(exception)),
                                &last->origin_cxix);
    if (is_next && cop != last->origin
        && last->referent == (SvROK(exception) ? SvRV(exception) : NULL)
        && last->hash == S_dtrace_hash_exception(aTHX_ exception, last->len)
        && !S_dtrace_dies_afresh(aTHX))
        return NULL;

    last->origin = cop;
    return cop;
}

/* Remembers the exception that is about to unwind the stack. */

static void
S_dtrace_note_thrown(pTHX_ SV *exception)
{
    dtrace_thrown *const last = DTRACE_LAST_THROWN;
    const dtrace_catcher catcher =
        S_dtrace_catcher(PL_curstackinfo, cxstack_ix);
    const PERL_CONTEXT *cx;

    if (!catcher.si) {
        last->origin = NULL;
        return;
    }
    last->referent = SvROK(exception) ? SvRV(exception) : NULL;
    last->len = SvPOKp(exception) ? SvCUR(exception) : 0;
    last->hash = S_dtrace_hash_exception(aTHX_ exception, last->len);
    last->next = S_dtrace_catcher(catcher.si, catcher.cxix - 1);

    /* require, BEGIN and its kin make a new string of whatever they catch. */
    cx = &catcher.si->si_cxstack[catcher.cxix];
    last->perl_rethrows =
        CxOLD_OP_TYPE(cx) == OP_REQUIRE
        || (catcher.cxix < catcher.si->si_cxix && CxTYPE(&cx[1]) == CXt_SUB
            && cx[1].blk_sub.cv && CvSPECIAL(cx[1].blk_sub.cv));
}

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
