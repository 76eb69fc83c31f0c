/*    dtrace_holders.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Finds what keeps values alive.
 * Included by dtrace_probes.c.
 */

#if defined(PERL_DTRACE_METER) && PERL_DTRACE_HAS_JOBS

#  define DTRACE_MOST_FIELDS 4 /* in one path */
#  define DTRACE_MOST_STEPS  8 /* of a cycle that are shown */

/* The variables of a sub with more closures than this are no holders: what
 * holds the closures is. */
#  define DTRACE_FEW_CLOSURES 4

/* With a visit's holder: its path leads to this very value. */
#  define DTRACE_DIRECT 0x80000000U

/* What a holder's owner and name are. */
enum {
    DTRACE_BY_TEXT,    /* nothing, and a string */
    DTRACE_BY_STASH,   /* a stash, and nothing */
    DTRACE_BY_GLOBAL,  /* a glob, and a sigil */
    DTRACE_BY_SUB,     /* a sub, and nothing */
    DTRACE_BY_LEXICAL, /* a sub, and a pad's name */
    DTRACE_BY_FIELD,   /* nothing, and a key */
    DTRACE_BY_CYCLE    /* nothing, and a position in the texts */
};

/* A value on the stack of the depth-first search for cycles. */
typedef struct {
    dtrace_edge edge;
    uint32_t parent; /* counted from 1 */
    bool is_open;
} dtrace_step;

typedef struct {
    struct meter_search search;
    dtrace_memory *memory;
    SV *from;
    bool is_direct;

    struct meter_search entered, left; /* these are mere sets */
    struct meter_vector steps, texts;
    struct meter_table cycles; /* by their text's hash; a weight is a holder */
    uint32_t open;             /* the step whose edges are being followed */
    void *perl;
} dtrace_hunt;

#  define DTRACE_STEP(hunt, number)                                            \
    ((dtrace_step *)(void *)(hunt)->steps.start + ((number)-1))

static void
S_hunt_root(dtrace_hunt *hunt, const void *value, unsigned kind,
            const void *owner, UV name)
{
    struct meter_search *const search = &hunt->search;
    const SV *const sv = (const SV *)value;

    if (DTRACE_IS_ALIVE(sv) && meter_see(search, sv))
        meter_queue(search, sv,
                    meter_holder(search, 0, kind, PTR2UV(owner), name)
                        | DTRACE_DIRECT);
}

static void
S_hunt_edge(pTHX_ void *context, const dtrace_edge *edge)
{
    dtrace_hunt *const hunt = (dtrace_hunt *)context;
    struct meter_search *const search = &hunt->search;
    SV *const from = hunt->from;
    uint32_t holder = search->current.holder;

    PERL_UNUSED_CONTEXT;
    if (!meter_see(search, edge->to))
        return;
    if (edge->variable && METER_HOLDER(search, holder)->kind != DTRACE_BY_CYCLE
        && (!CvCLONED(from) || !CvROOT(from)
            || CvROOT(from)->op_targ <= 1 + DTRACE_FEW_CLOSURES))
        holder = meter_holder(search, 0, DTRACE_BY_LEXICAL, PTR2UV(from),
                              PTR2UV(edge->variable))
                 | DTRACE_DIRECT;
    else if (hunt->is_direct && edge->field && SvOBJECT(from)
             && METER_HOLDER(search, holder)->depth < DTRACE_MOST_FIELDS
             && S_memory_is_field(MUTABLE_HV(from), edge->field))
        holder = meter_holder(search, holder, DTRACE_BY_FIELD, 0,
                              PTR2UV(edge->field))
                 | DTRACE_DIRECT;
    else if (hunt->is_direct && SvTYPE(from) <= SVt_PVMG && SvROK(from))
        holder |= DTRACE_DIRECT;
    meter_queue(search, edge->to, holder);
}

static void
S_hunt_retain(dtrace_hunt *hunt, SV *sv)
{
    struct meter_entry *entry = meter_find(&hunt->memory->samples, sv);

    if (entry && entry->fate == METER_LIVE)
        meter_retain(&hunt->search, entry->weight,
                     entry->weight * entry->bytes);
    entry = meter_find(&hunt->memory->grown,
                       S_memory_is_large_string(sv)
                           ? DTRACE_BUFFER_KEY(S_memory_buffer_of(sv))
                           : sv);
    if (entry) {
        meter_retain(&hunt->search, entry->weight, entry->bytes);
        entry->weight = 0;
        entry->bytes = 0;
    }
}

static void
S_hunt_spread(pTHX_ dtrace_hunt *hunt)
{
    struct meter_visit *const visit = &hunt->search.current;

    while (meter_search_next(&hunt->search)) {
        hunt->from = INT2PTR(SV *, PTR2UV(visit->address));
        hunt->is_direct = cBOOL(visit->holder & DTRACE_DIRECT);
        visit->holder &= ~DTRACE_DIRECT;
        S_hunt_retain(hunt, hunt->from);
        S_memory_follow(aTHX_ hunt->from, S_hunt_edge, hunt);
    }
}

/* An imported variable goes by the name that it has at home. */

static void
S_hunt_glob(pTHX_ dtrace_hunt *hunt, GV *gv)
{
    HV *const hv = GvHV(gv);

    if (!meter_see(&hunt->search, gv) || gv == PL_defgv)
        return;
    if (!GvIMPORTED_SV(gv))
        S_hunt_root(hunt, GvSV(gv), DTRACE_BY_GLOBAL, gv, '$');
    if (!GvIMPORTED_AV(gv))
        S_hunt_root(hunt, GvAV(gv), DTRACE_BY_GLOBAL, gv, '@');
    if (!GvIMPORTED_HV(gv) && hv && !S_dtrace_stash_hek(hv))
        S_hunt_root(hunt, hv, DTRACE_BY_GLOBAL, gv, '%');
    S_hunt_root(hunt, GvGP(gv)->gp_io, DTRACE_BY_GLOBAL, gv, '*');
    S_hunt_root(hunt, GvCV(gv), DTRACE_BY_SUB, GvCV(gv), 0);
}

static void
S_hunt_stash(pTHX_ dtrace_hunt *hunt, HV *stash)
{
    const HE *entry;
    Size_t i;

    for (i = 0; HvARRAY(stash) && i <= HvMAX(stash); i++) {
        for (entry = HvARRAY(stash)[i]; entry; entry = HeNEXT(entry)) {
            SV *const sv = HeVAL(entry);

            if (DTRACE_IS_ALIVE(sv) && isGV_with_GP(sv) && GvGP(sv))
                S_hunt_glob(aTHX_ hunt, MUTABLE_GV(sv));
            else if (DTRACE_IS_ALIVE(sv) && SvROK(sv)
                     && SvTYPE(SvRV(sv)) == SVt_PVCV)
                S_hunt_root(hunt, SvRV(sv), DTRACE_BY_SUB, SvRV(sv), 0);
        }
    }
}

/* What lasts comes first, so that a running sub's $self claims nothing that a
 * global holds too. */

static void
S_hunt_from_roots(pTHX_ dtrace_hunt *hunt)
{
    struct meter_search *const search = &hunt->search;
    const PERL_SI *si;
    SV *arena, *sv;
    SSize_t i;

    DTRACE_EACH_VALUE(arena, sv)
    {
        if (S_dtrace_stash_hek(MUTABLE_HV(sv)))
            S_hunt_stash(aTHX_ hunt, MUTABLE_HV(sv));
    }
    S_hunt_root(hunt, PL_main_cv, DTRACE_BY_SUB, PL_main_cv, 0);
    S_hunt_root(hunt, PL_endav, DTRACE_BY_TEXT, NULL, PTR2UV("(END blocks)"));
    S_hunt_spread(aTHX_ hunt);

    DTRACE_EACH_VALUE(arena, sv)
    {
        if (SvTYPE(sv) == SVt_PVCV && !CvISXSUB(sv)
            && CvDEPTH(MUTABLE_CV(sv))) {
            hunt->from = sv;
            hunt->is_direct = FALSE;
            search->current.holder =
                meter_holder(search, 0, DTRACE_BY_SUB, PTR2UV(sv), 0);
            S_memory_follow_pads(aTHX_ MUTABLE_CV(sv), FALSE, S_hunt_edge,
                                 hunt);
        }
        else if (S_dtrace_stash_hek(MUTABLE_HV(sv)))
            S_hunt_root(hunt, sv, DTRACE_BY_STASH, sv, 0);
    }
    S_hunt_root(hunt, GvSV(PL_defgv), DTRACE_BY_GLOBAL, PL_defgv, '$');
    S_hunt_spread(aTHX_ hunt);

    search->current.holder =
        meter_holder(search, 0, DTRACE_BY_TEXT, 0, PTR2UV("(Perl's stacks)"));
    hunt->is_direct = FALSE;
    for (i = 0; i <= PL_tmps_ix; i++)
        S_memory_offer(aTHX_ S_hunt_edge, hunt, PL_tmps_stack[i], NULL, NULL);
    for (si = PL_curstackinfo; si; si = si->si_prev) {
        for (i = 0; i <= si->si_cxix; i++) {
            if (CxTYPE(&si->si_cxstack[i]) == CXt_SUB)
                S_memory_offer(aTHX_ S_hunt_edge, hunt,
                               MUTABLE_SV(si->si_cxstack[i].blk_sub.cv), NULL,
                               NULL);
        }
    }
    S_hunt_root(hunt, PL_modglobal, DTRACE_BY_TEXT, NULL,
                PTR2UV("(the globals of XS modules)"));
    S_hunt_spread(aTHX_ hunt);
}

static const char *
S_hunt_spell(const struct meter_search *search,
             const struct meter_holder *holder, char *path, void *context)
{
    const dtrace_hunt *const hunt = (const dtrace_hunt *)context;
    const HEK *fields[DTRACE_MOST_FIELDS];
    int count = 0;
    dTHXa((PerlInterpreter *)hunt->perl);

    for (; holder->parent; holder = METER_HOLDER(search, holder->parent))
        fields[count++] = INT2PTR(const HEK *, holder->name);
    if (holder->kind == DTRACE_BY_TEXT)
        S_path_add(path, INT2PTR(const char *, holder->name));
    else if (holder->kind == DTRACE_BY_CYCLE)
        S_path_add(path, hunt->texts.start + holder->name);
    else if (holder->kind == DTRACE_BY_GLOBAL)
        S_path_add_global(path, (char)holder->name,
                          INT2PTR(GV *, holder->owner));
    else if (holder->kind == DTRACE_BY_LEXICAL)
        S_path_add(path, PadnamePV(INT2PTR(PADNAME *, holder->name)));
    else if (holder->kind == DTRACE_BY_STASH) {
        S_path_add(path, "%");
        S_path_add_text(path,
                        S_dtrace_stash_text(INT2PTR(HV *, holder->owner)));
        S_path_add(path, "::");
    }
    else {
        S_path_add(path, "&");
        S_path_add_sub(aTHX_ path, INT2PTR(CV *, holder->owner));
    }
    if (count && *path == '%')
        *path = '$';
    else if (count)
        S_path_add(path, "->");
    while (count)
        S_path_add_field(path, fields[--count]);
    if (holder->kind == DTRACE_BY_LEXICAL) {
        S_path_add(path, " in ");
        S_path_add_sub(aTHX_ path, INT2PTR(CV *, holder->owner));
    }
    return holder->kind == DTRACE_BY_CYCLE ? "cycle" : "";
}

#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
