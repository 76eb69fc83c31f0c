/*    dtrace_names.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * The strings that the DTrace probes pass.  Included by dtrace_probes.c.
 *
 * This code only reads.  cv_name(), CvGV() and SvPV() would allocate SVs,
 * vivify globs or run the program's code, so it uses none of them.
 */

/* The size of the longest string that a probe passes, with its NUL. */
#define DTRACE_TEXT_MAX 4096

/* A string of the interpreter's, not yet fit for a tracer. */
typedef struct {
    const char *pv;
    STRLEN len;
    bool is_latin1; /* otherwise UTF-8, or bytes that may well be */
} dtrace_text;

typedef struct {
    dtrace_text name;
    dtrace_text file;
    dtrace_text package;
    line_t line;
} dtrace_names;

static dtrace_text
S_dtrace_pv_text(const char *pv)
{
    dtrace_text text;

    text.pv = pv ? pv : "";
    text.len = strlen(text.pv);
    text.is_latin1 = FALSE;
    return text;
}

static dtrace_text
S_dtrace_hek_text(const HEK *hek)
{
    dtrace_text text;

    if (!hek)
        return S_dtrace_pv_text("__ANON__");
    text.pv = HEK_KEY(hek);
    text.len = HEK_LEN(hek);
    text.is_latin1 = !HEK_UTF8(hek);
    return text;
}

PERL_STATIC_INLINE const HEK *
S_dtrace_stash_hek(HV *stash)
{
    return LIKELY(stash && SvTYPE(stash) == SVt_PVHV) ? HvNAME_HEK(stash)
                                                      : NULL;
}

static dtrace_text
S_dtrace_stash_text(HV *stash)
{
    return S_dtrace_hek_text(S_dtrace_stash_hek(stash));
}

/* The most that S_dtrace_copy_text() can write. */

static STRLEN
S_dtrace_text_size(dtrace_text text)
{
    return text.len < DTRACE_TEXT_MAX / 3 ? 3 * text.len + 1 : DTRACE_TEXT_MAX;
}

/* Writes text as valid UTF-8, cut between characters if it is too long, and
 * returns the address after its NUL.  A byte that is no part of a character
 * is taken for Latin-1, and a NUL becomes U+FFFD. */

static char *
S_dtrace_copy_text(char *to, dtrace_text text)
{
    const U8 *s = (const U8 *)text.pv;
    const U8 *const end = s + text.len;
    const char *const start = to;

    if (LIKELY(text.len && text.len < DTRACE_TEXT_MAX
               && is_utf8_invariant_string(s, text.len)
               && !memchr(s, '\0', text.len))) {
        Copy(s, to, text.len, char);
        to += text.len;
        s = end;
    }

    while (s < end) {
        const U8 *character = s;
        U8 upgraded[2];
        STRLEN len =
            text.is_latin1 ? isASCII(*s) : isC9_STRICT_UTF8_CHAR(s, end);

        if (!*s) {
            character = (const U8 *)REPLACEMENT_CHARACTER_UTF8;
            len = sizeof(REPLACEMENT_CHARACTER_UTF8) - 1;
            s++;
        }
        else if (!len) {
            upgraded[0] = UTF8_EIGHT_BIT_HI(*s);
            upgraded[1] = UTF8_EIGHT_BIT_LO(*s);
            character = upgraded;
            len = sizeof(upgraded);
            s++;
        }
        else
            s += len;

        if ((to - start) + len >= DTRACE_TEXT_MAX)
            break;
        Copy(character, to, len, char);
        to += len;
    }
    *to++ = '\0';
    return to;
}

/* A BPF program cannot read a page that the process has yet to touch, and a
 * string constant is often on one.  A copy needs no such help. */

static const char *
S_dtrace_touch(const char *constant)
{
    const volatile char *s = constant;

    while (*s)
        s++;
    return constant;
}

/* The first statement of a Perl sub.  Other ops come before it in a method or
 * in a sub that declares lexical subs, and &CORE::lc has no statement at all.
 */

static const COP *
S_dtrace_first_cop(const CV *cv)
{
    const OP *o = CvROOT(cv) ? CvSTART(cv) : NULL;
    int steps = 10000; /* op_next can lead in a circle */

    for (; o && steps; o = o->op_next, steps--) {
        if (OP_TYPE_IS_OR_WAS_NN(o, OP_NEXTSTATE)
            || OP_TYPE_IS_OR_WAS_NN(o, OP_DBSTATE))
            return (const COP *)o;
    }
    return NULL;
}

/* Names a sub as caller() does, but gives a lexical sub the package that it
 * was compiled in. */

PERL_STATIC_INLINE const HEK *
S_dtrace_sub_hek(CV *cv, HV **stash)
{
    GV *gv;

    *stash = CvSTASH(cv);
    if (CvNAMED(cv))
        return CvNAME_HEK(cv);
    gv = ((XPVCV *)MUTABLE_PTR(SvANY(cv)))->xcv_gv_u.xcv_gv;
    if (UNLIKELY(!gv || !isGV_with_GP(gv)))
        return NULL;
    if (LIKELY(GvGP(gv) && GvEGV(gv)))
        gv = GvEGV(gv);
    if (LIKELY(!CvLEXICAL(cv)))
        *stash = GvSTASH(gv);
    return GvNAME_HEK(gv);
}

static void
S_dtrace_name_sub(CV *cv, dtrace_names *names)
{
    HV *stash;

    names->name = S_dtrace_hek_text(S_dtrace_sub_hek(cv, &stash));
    names->package = S_dtrace_stash_text(stash);

    if (CvISXSUB(cv)) {
        /* A constant sub may have borrowed its file's name from a glob that
         * has since been freed. */
        const bool has_file = !CvCONST(cv) || CvDYNFILE(cv);

        names->file = S_dtrace_pv_text(has_file ? CvFILE(cv) : NULL);
        names->line = 0;
    }
    else {
        const COP *const cop = S_dtrace_first_cop(cv);

        names->file = S_dtrace_pv_text(cop ? CopFILE(cop) : NULL);
        names->line = cop ? CopLINE(cop) : 0;
    }
}

/* Writes an exception to a buffer of DTRACE_TEXT_MAX bytes.  A reference looks
 * as it does under "no overloading". */

static void
S_dtrace_copy_exception(pTHX_ char *to, SV *exception)
{
    dtrace_text text = S_dtrace_pv_text(NULL);

    if (SvROK(exception)) {
        SV *const referent = SvRV(exception);
        const STRLEN tail_max = 64; /* "=HASH(0x...)" */
        STRLEN used = 0;            /* my_snprintf() can shadow a "len" */

        if (SvOBJECT(referent)) {
            text = S_dtrace_stash_text(SvSTASH(referent));
            used = S_dtrace_copy_text(to, text) - to - 1;
        }
        if (used < DTRACE_TEXT_MAX - tail_max)
            (void)my_snprintf(to + used, tail_max, "%s%s(0x%" UVxf ")",
                              used ? "=" : "", sv_reftype(referent, FALSE),
                              PTR2UV(referent));
        return;
    }

    if (SvPOKp(exception)) {
        text.pv = SvPVX_const(exception);
        text.len = SvCUR(exception);
    }
    S_dtrace_copy_text(to, text);
}

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
