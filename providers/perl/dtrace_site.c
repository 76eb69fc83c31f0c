/*    dtrace_site.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * The whole stack as a node of the meter, with frames named as a reader
 * outside names them.
 * Included by dtrace_probes.c.
 */

/* The code that a statement belongs to is a sub, or else has a title. */
typedef struct {
    CV *cv;
    const char *title;
    const COP *cop;
} dtrace_place;

static const char *
S_meter_locate(struct meter_lane *lane, const void *frame, int32_t *line)
{
    const dtrace_place *const place = (const dtrace_place *)frame;
    char file[DTRACE_TEXT_MAX];

    *line = (int32_t)CopLINE(place->cop);
    if (place->cv)
        return S_meter_name(lane, place->cv);
    S_dtrace_copy_text(file, S_dtrace_pv_text(CopFILE(place->cop)));
    return meter_name(lane, 0, 0, place->title, "", file);
}

/* A program that evals over and over would fill the tables with frames that
 * differ only in the eval's number.  Here its unnamed code is all one frame. */

METER_APART struct meter_node *
S_meter_step_into_eval(struct meter_lane *lane, const struct meter_node *caller,
                       const dtrace_place *place)
{
    const char *const title = !place->cv          ? place->title
                              : CvANON(place->cv) ? "__ANON__"
                                                  : "BEGIN";

    return meter_callee(lane, caller,
                        meter_name(lane, 0, 0, title, "", "(eval)"),
                        (int32_t)CopLINE(place->cop));
}

METER_INLINE bool
S_meter_is_in_eval(const dtrace_place *place)
{
    const char *const file = CopFILE(place->cop);

    return file && *file == '(' && strBEGINs(file, "(eval ")
           && (!place->cv || CvANON(place->cv) || CvSPECIAL(place->cv));
}

METER_INLINE struct meter_node *
S_meter_step(struct meter_lane *lane, const struct meter_node *caller,
             const dtrace_place *place)
{
    const char *const file = place->cv ? NULL : CopFILE(place->cop);
    const uint64_t code =
        place->cv ? S_meter_key(place->cv, FALSE)
                  : meter_mix_bytes(PTR2UV(place->title), file ? file : "",
                                    file ? strlen(file) : 0);

    if (meter.job == METER_CHURN && S_meter_is_in_eval(place))
        return S_meter_step_into_eval(lane, caller, place);
    return meter_step(lane, caller, meter_mix(code, CopLINE(place->cop)),
                      S_meter_locate, place);
}

/* The code that a context runs, if that is not its caller's.  A destructor can
 * run while a context's CV is half freed. */

METER_INLINE bool
S_meter_enters(const PERL_CONTEXT *cx, dtrace_place *inner)
{
    CV *const cv = CxTYPE(cx) == CXt_SUB ? cx->blk_sub.cv : NULL;

    inner->cv = cv;
    inner->title = "(eval)";
    if (cv)
        return SvREFCNT(cv) && SvTYPE(cv) == SVt_PVCV && !CvISXSUB(cv)
               && CvPADLIST(cv) && !(cx->cx_type & CXp_SUB_RE_FAKE);
    return CxTYPE(cx) == CXt_EVAL
           && (cx->blk_eval.old_namesv || CxOLD_OP_TYPE(cx) == OP_ENTEREVAL);
}

/* The node of the statement COP under all its callers.  If COP is NULL, it is
 * the current one. */

METER_APART struct meter_node *
S_meter_here(pTHX_ struct meter_lane *lane, const COP *cop)
{
    struct meter_node *node = lane->tables.root;
    const PERL_SI *si = PL_curstackinfo;
    dtrace_place place, inner;
    SSize_t skipped = -4L * METER_DEEPEST; /* a frame has several contexts */

    for (; si; si = si->si_prev) {
        skipped += si->si_cxix + 1;
        if (!si->si_prev || skipped > 0)
            break;
    }
    place.cv = NULL;
    place.title = skipped > 0 ? NULL : "(top level)";
    if (skipped > 0)
        node = meter_root(lane, "(other callers)");
    for (; si; si = si == PL_curstackinfo ? NULL : si->si_next, skipped = 0) {
        SSize_t i;

        for (i = skipped > 0 ? skipped : 0; i <= si->si_cxix; i++) {
            if (!S_meter_enters(&si->si_cxstack[i], &inner))
                continue;
            place.cop = si->si_cxstack[i].blk_oldcop;
            if (place.cop && place.title)
                node = S_meter_step(lane, node, &place);
            place = inner;
        }
    }
    place.cop = cop ? cop : PL_curcop;
    return place.cop && place.title ? S_meter_step(lane, node, &place) : node;
}

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
