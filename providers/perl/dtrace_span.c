/*    dtrace_span.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Times chosen subs, for the meter.
 * Included by dtrace_probes.c.
 *
 * A sub's context is marked while its call is timed, so that any other return
 * costs one test.  Like the probes, a span ends at a goto that leaves it.
 */

#define CXp_DTRACE_SPAN 0x2000 /* in blk_u16, beside CXp_DTRACE_OPEN */

/* A method's first argument comes after its invocant. */
#define DTRACE_ARGUMENTS_SEARCHED 2

METER_APART struct meter_span *
S_span_learn(struct meter_lane *lane, CV *cv, uint64_t key)
{
    char label[2 * DTRACE_TEXT_MAX + 2], *name;
    struct meter_span *span;
    dtrace_names names;
    dSAVE_ERRNO;

    S_dtrace_name_sub(cv, &names);
    name = S_dtrace_copy_text(label, names.package) + 1;
    name[-2] = name[-1] = ':';
    S_dtrace_copy_text(name, names.name);
    span = meter_enlist(
        lane,
        meter_judge(meter_wish(meter.wishes, METER_WISH_PATTERNS), label, name),
        S_meter_name, cv);
    meter_remember(lane, key, span);
    RESTORE_ERRNO;
    return span;
}

/* Looking in a tied hash runs code, and in a restricted one can die. */

static SV *
S_span_look_up(pTHX_ const struct meter_spans *spans, const SV *argument)
{
    HV *const hv = argument && SvROK(argument) && !SvGMAGICAL(argument)
                       ? (HV *)SvRV(argument)
                       : NULL;
    SV **value;

    if (!hv || SvTYPE(hv) != SVt_PVHV || SvMAGICAL(hv) || SvREADONLY(hv))
        return NULL;
    value = hv_fetch(hv, spans->key, (I32)spans->key_length, 0);
    return value && !SvGMAGICAL(*value) ? *value : NULL;
}

/* The arguments of an ordinary call are still on the stack, above MARK; after a
 * goto they are in @_. */

static SV *
S_span_find_key(pTHX_ const struct meter_spans *spans, bool is_xs)
{
    const bool is_stacked =
        is_xs
        || (OP_TYPE_IS(PL_op, OP_ENTERSUB)
                    || PL_op->op_ppaddr == PL_ppaddr[OP_ENTERSUB]
                ? CxHASARGS(CX_CUR())
                : FALSE);
    const AV *const av = is_stacked ? NULL : GvAV(PL_defgv);
    SV **first =
        PL_stack_base + 1 + (is_xs ? *PL_markstack_ptr : CX_CUR()->blk_oldsp);
    SSize_t count = PL_stack_sp - first + 1, i;
    SV *value = NULL;

    if (!is_stacked) {
        first = av ? AvARRAY(av) : NULL;
        count = first && !SvMAGICAL(av) ? AvFILLp(av) + 1 : 0;
    }
    for (i = 0; !value && i < count && i < DTRACE_ARGUMENTS_SEARCHED; i++)
        value = S_span_look_up(aTHX_ spans, first[i]);
    return value;
}

METER_APART bool
S_span_open(pTHX_ struct meter_lane *lane, const struct meter_span *span,
            I32 level)
{
    const struct meter_spans *const spans =
        (struct meter_spans *)lane->tables.own;
    const SV *const value =
        spans->key_length ? S_span_find_key(aTHX_ spans, level & 1) : NULL;
    dtrace_text text = S_dtrace_pv_text(NULL);
    char key[3 * METER_KEY_SIZE + 1];
    struct meter_spot spot;
    dSAVE_ERRNO;

    if (value && SvPOKp(value)) {
        text.pv = SvPVX_const(value);
        text.len = METER_LESSER(SvCUR(value), METER_KEY_SIZE);
    }
    S_dtrace_copy_text(key, text);
    if (value && !SvPOKp(value) && SvIOKp(value))
        (void)my_snprintf(key, sizeof(key), "%" IVdf, SvIVX(value));
    RESTORE_ERRNO;

    spot.thread = spot.fiber = DTRACE_OWNER;
    spot.place = PL_curstackinfo;
    spot.level = level;
    spot.has_clock = TRUE;
    return cBOOL(meter_open_call(lane, span, &spot, key, strlen(key)));
}

/* Returns whether the call is timed. */

METER_INLINE bool
S_span_enter(pTHX_ CV *cv, bool is_xs)
{
    const uint64_t key = S_meter_key(cv, is_xs);
    const struct meter_span *span;
    struct meter_lane *lane;
    bool is_timed;

    if (UNLIKELY(!meter_begin_spans(DTRACE_OWNER, &lane)))
        return FALSE;
    span = (const struct meter_span *)meter_recall(lane, key);
    if (UNLIKELY(!span))
        span = S_span_learn(lane, cv, key);
    is_timed =
        UNLIKELY(span != &meter_no_span)
        && S_span_open(aTHX_ lane, span, DTRACE_SUB_LEVEL(cxstack_ix) + is_xs);
    meter_end(lane);
    if (UNLIKELY(is_timed))
        S_meter_release_at_exit(aTHX);
    return is_timed;
}

METER_APART void
S_span_close(pTHX_ const PERL_SI *si, I32 level)
{
    struct meter_lane *lane;

    if (meter_begin_spans(DTRACE_OWNER, &lane)) {
        meter_close_at(lane, si, level);
        meter_end(lane);
    }
}

METER_APART void
S_span_sub_entry(pTHX_ CV *cv)
{
    if (UNLIKELY(S_span_enter(aTHX_ cv, FALSE)))
        CX_CUR()->blk_u16 |= CXp_DTRACE_SPAN;
}

METER_APART void
S_span_sub_return(pTHX)
{
    PERL_CONTEXT *const cx = CX_CUR();

    if (UNLIKELY(cx->blk_u16 & CXp_DTRACE_SPAN) && CxTYPE(cx) == CXt_SUB) {
        cx->blk_u16 &= ~CXp_DTRACE_SPAN;
        S_span_close(aTHX_ PL_curstackinfo, DTRACE_SUB_LEVEL(cxstack_ix));
    }
}

METER_APART void
S_span_xs(pTHX_ CV *cv, int flags)
{
    const PERL_SI *const si = PL_curstackinfo;
    const I32 level = DTRACE_XS_LEVEL(si->si_cxix);
    const bool is_timed = S_span_enter(aTHX_ cv, TRUE);

    if (UNLIKELY(PERL_DTRACE_XS_ENABLED()))
        Perl_dtrace_call_xs(aTHX_ cv, flags);
    else
        DTRACE_INVOKE_XS(cv);
    if (UNLIKELY(is_timed) && meter.job == METER_SPANS)
        S_span_close(aTHX_ si, level);
}

/* Closes the XS calls that were made in context cxix or above.  They are the
 * innermost, since the subs that they have called are closed already. */

METER_APART void
S_span_unwind(pTHX_ I32 cxix)
{
    struct meter_lane *lane;
    struct meter_spans *const spans = meter_begin_spans(DTRACE_OWNER, &lane);

    if (!spans)
        return;
    while (spans->open && spans->open->spot.place == PL_curstackinfo
           && spans->open->spot.level & 1
           && spans->open->spot.level > DTRACE_SUB_LEVEL(cxix))
        meter_close_call(lane, &spans->open);
    meter_end(lane);
}

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
