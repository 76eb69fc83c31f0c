/*    dtrace_paths.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * What a value refers to, and how Perl would write the way there.
 * Included by dtrace_probes.c.
 */

#if defined(PERL_DTRACE_METER) && PERL_DTRACE_HAS_JOBS

/* A key is data, which must not be recorded, unless it looks like the name of a
 * field: a short word, in a small object or in many small hashes. */
#  define DTRACE_FIELD_LENGTH 32
#  define DTRACE_FIELD_COUNT  64
#  define DTRACE_FIELD_USERS  16

/* A strong reference.  It has at most one of the two names. */
typedef struct {
    SV *to;
    const HEK *field;
    const PADNAME *variable;
} dtrace_edge;

typedef void dtrace_follower(pTHX_ void *context, const dtrace_edge *edge);

/* A plain scalar is passed through, since most values are such. */

METER_INLINE void
S_memory_offer(pTHX_ dtrace_follower *follow, void *context, SV *sv,
               const HEK *field, const PADNAME *variable)
{
    dtrace_edge edge;

    if (DTRACE_IS_ALIVE(sv) && SvTYPE(sv) < SVt_PVMG
        && !S_memory_is_large_string(sv))
        sv = SvROK(sv) && !SvWEAKREF(sv) ? SvRV(sv) : NULL;
    if (!DTRACE_IS_ALIVE(sv))
        return;
    edge.to = sv;
    edge.field = field;
    edge.variable = variable;
    follow(aTHX_ context, &edge);
}

#  define DTRACE_OFFER(sv)                                                     \
    S_memory_offer(aTHX_ follow, context, MUTABLE_SV(sv), NULL, NULL)

static bool
S_memory_is_field(const HV *hv, const HEK *key)
{
    SSize_t i;

    if (HEK_LEN(key) < 1 || HEK_LEN(key) > DTRACE_FIELD_LENGTH
        || !isIDFIRST_A(HEK_KEY(key)[0]))
        return FALSE;
    for (i = 1; i < HEK_LEN(key); i++) {
        if (!isWORDCHAR_A(HEK_KEY(key)[i]))
            return FALSE;
    }
    return SvOBJECT(hv) || S_memory_key_users(hv, key) >= DTRACE_FIELD_USERS;
}

static void
S_memory_follow_hash(pTHX_ HV *hv, dtrace_follower *follow, void *context)
{
    const Size_t count = S_memory_count(aTHX_ MUTABLE_SV(hv));
    const HE *entry;
    Size_t i;

    for (i = 0; count && i <= HvMAX(hv); i++) {
        for (entry = HvARRAY(hv)[i]; entry; entry = HeNEXT(entry))
            S_memory_offer(
                aTHX_ follow, context, HeVAL(entry),
                count <= DTRACE_FIELD_COUNT ? HeKEY_hek(entry) : NULL, NULL);
    }
}

/* Whether a variable outlasts a call: it is captured, or is a state variable.
 */

METER_INLINE bool
S_memory_lasts(const PADNAME *name)
{
    return name && (PadnameOUTER(name) || PadnameIsSTATE(name));
}

/* The variables at every depth; or with LASTING, just those that outlast it. */

static void
S_memory_follow_pads(pTHX_ CV *cv, bool lasting, dtrace_follower *follow,
                     void *context)
{
    SSize_t depth, i;
    PAD *pad;

    for (depth = 1; (pad = S_memory_pad(cv, depth)); depth++) {
        const PADNAMELIST *const names = PadlistNAMES(CvPADLIST(cv));

        for (i = 0; i <= PadMAX(pad); i++) {
            const PADNAME *name = names && i <= PadnamelistMAX(names)
                                      ? PadnamelistARRAY(names)[i]
                                      : NULL;

            if (name && (PadnameLEN(name) < 2 || PadnameIsOUR(name)))
                name = NULL;
            if (!lasting || S_memory_lasts(name))
                S_memory_offer(aTHX_ follow, context, PadARRAY(pad)[i], NULL,
                               name);
        }
    }
}

/* Only reads, so a tied container gives the object behind it and no more.  What
 * a running sub has only for that call is left for the caller to follow. */

static void
S_memory_follow(pTHX_ SV *sv, dtrace_follower *follow, void *context)
{
    const MAGIC *mg = SvTYPE(sv) >= SVt_PVMG ? SvMAGIC(sv) : NULL;
    Size_t i;

    for (; mg; mg = mg->mg_moremagic) {
        if (mg->mg_flags & MGf_REFCOUNTED && mg->mg_type != PERL_MAGIC_backref)
            DTRACE_OFFER(mg->mg_obj);
    }
    if (SvTYPE(sv) == SVt_PVAV) {
        for (i = S_memory_count(aTHX_ sv); i--;)
            DTRACE_OFFER(AvARRAY(sv)[i]);
    }
    else if (SvTYPE(sv) == SVt_PVHV)
        S_memory_follow_hash(aTHX_ MUTABLE_HV(sv), follow, context);
    else if (SvTYPE(sv) == SVt_PVCV) {
        CV *const cv = MUTABLE_CV(sv);

        if (CvISXSUB(cv)) {
            if (CvCONST(cv))
                DTRACE_OFFER(CvXSUBANY(cv).any_ptr);
            return;
        }
        S_memory_follow_pads(aTHX_ cv, CvDEPTH(cv) && cv != PL_main_cv, follow,
                             context);
        if (!CvWEAKOUTSIDE(cv))
            DTRACE_OFFER(CvOUTSIDE(cv));
    }
#  ifdef ObjectFIELDS
    else if (SvTYPE(sv) == SVt_PVOBJ) {
        for (i = ObjectFIELDS(sv) ? ObjectMAXFIELD(sv) + 1 : 0; i--;)
            DTRACE_OFFER(ObjectFIELDS(sv)[i]);
    }
#  endif
    else if (isGV_with_GP(sv) && GvGP(sv)) {
        DTRACE_OFFER(GvSV(sv));
        DTRACE_OFFER(GvAV(sv));
        DTRACE_OFFER(GvHV(sv));
        DTRACE_OFFER(GvCV(sv));
        DTRACE_OFFER(GvGP(sv)->gp_io);
    }
    else if (SvROK(sv) && !SvWEAKREF(sv)) {
        const dtrace_edge edge = { SvRV(sv), NULL, NULL };

        if (DTRACE_IS_ALIVE(edge.to))
            follow(aTHX_ context, &edge);
    }
}

/* A path has METER_TEXT_MAX bytes.  A part that does not fit is left out. */

static void
S_path_add_text(char *path, dtrace_text text)
{
    char buffer[DTRACE_TEXT_MAX];
    const Size_t size = S_dtrace_copy_text(buffer, text) - buffer;
    const Size_t used = strlen(path);

    if (used + size < METER_TEXT_MAX)
        Copy(buffer, path + used, size, char);
}

static void
S_path_add(char *path, const char *text)
{
    S_path_add_text(path, S_dtrace_pv_text(text));
}

static void
S_path_add_field(char *path, const HEK *field)
{
    S_path_add(path, "{");
    S_path_add_text(path, S_dtrace_hek_text(field));
    S_path_add(path, "}");
}

static void
S_path_add_global(char *path, char sigil, const GV *gv)
{
    const char text[] = { sigil, '\0' };

    S_path_add(path, text);
    S_path_add_text(path, S_dtrace_stash_text(GvSTASH(gv)));
    S_path_add(path, "::");
    S_path_add_text(path, S_dtrace_hek_text(GvNAME_HEK(gv)));
}

static void
S_path_add_sub(pTHX_ char *path, CV *cv)
{
    char line[TYPE_DIGITS(line_t) + 3];
    dtrace_names names;

    if (cv == PL_main_cv || (!CvISXSUB(cv) && CvUNIQUE(cv))) {
        S_path_add(path, cv == PL_main_cv ? "(top level)" : "(eval)");
        return;
    }
    S_dtrace_name_sub(cv, &names);
    S_path_add_text(path, names.package);
    S_path_add(path, "::");
    S_path_add_text(path, names.name);
    if (CvANON(cv) && names.line) {
        (void)snprintf(line, sizeof(line), ":%lu)", (unsigned long)names.line);
        S_path_add(path, " (");
        S_path_add_text(path, names.file);
        S_path_add(path, line);
    }
}

/* One step of a cycle, such as "Node{parent}", "ARRAY[]" or "CODE($self)". */

static void
S_path_add_step(char *path, SV *from, const dtrace_edge *edge)
{
    char buffer[DTRACE_TEXT_MAX];

    S_path_add(path, S_memory_class(from, buffer));
    if (edge->field && S_memory_is_field(MUTABLE_HV(from), edge->field))
        S_path_add_field(path, edge->field);
    else if (edge->variable) {
        S_path_add(path, "(");
        S_path_add(path, PadnamePV(edge->variable));
        S_path_add(path, ")");
    }
    else if (SvTYPE(from) == SVt_PVHV || SvTYPE(from) == SVt_PVAV)
        S_path_add(path, SvTYPE(from) == SVt_PVHV ? "{}" : "[]");
}

#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
