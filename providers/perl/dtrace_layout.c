/*    dtrace_layout.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Where a reader outside the process finds the stack.  Included by
 * dtrace_probes.c.
 *
 * Nothing in perl reads this table.  A reader finds it in the writable data of
 * the running process by its first row, so it needs no symbol and no file.
 * Rows may be added; the version changes only when an old reader would go
 * wrong.
 */

#if defined(__GNUC__) && defined(__ELF__) && !defined(__cplusplus)

#  define DTRACE_LAYOUT_VERSION 1

typedef struct {
    char name[28];
    U32 size;
    Size_t value;
} dtrace_layout_row;

/* How the private "ithread" of threads.xs starts. */
typedef struct {
    void *next;
    void *prev;
    PerlInterpreter *interp;
    UV tid;
} dtrace_ithread;

/* A bit-field has no offset, so it is shown in a struct with nothing else. */
static const OP dtrace_op_type_bits = { .op_type = 0x1ff };
static const OP dtrace_op_moresib_bits = { .op_moresib = 1 };

/* clang-format off */
#  define DTRACE_NUMBER(name, value) { name, 0, (Size_t)(value) }
#  define DTRACE_OBJECT(name, object) { name, sizeof(object), (Size_t)&(object) }
#  define DTRACE_MEMBER(name, type, member) \
    { name, sizeof(((type *)0)->member), STRUCT_OFFSET(type, member) }

/* With one interpreter, its variables are members of a struct at address 0. */
#  ifdef MULTIPLICITY
#    define DTRACE_VARIABLE(name, var) DTRACE_MEMBER(name, PerlInterpreter, I##var)
#  else
#    define DTRACE_VARIABLE(name, var) DTRACE_OBJECT(name, PL_##var)
#  endif
/* clang-format on */

#  ifdef __has_attribute
#    if __has_attribute(retain)
__attribute__((retain))
#    endif
#  endif
__attribute__((used)) static dtrace_layout_row dtrace_layout[] = {
    { "probesmith layout of perl", sizeof(dtrace_layout_row),
      DTRACE_LAYOUT_VERSION },
    DTRACE_NUMBER("self", dtrace_layout),

#  ifdef MULTIPLICITY
    DTRACE_OBJECT("first_interpreter", PL_curinterp),
#  endif
    DTRACE_VARIABLE("curcop", curcop),
    DTRACE_VARIABLE("curop", op),
    DTRACE_VARIABLE("curpad", curpad),
    DTRACE_VARIABLE("stack_sp", stack_sp),
    DTRACE_VARIABLE("curstackinfo", curstackinfo),
    DTRACE_VARIABLE("main_root", main_root),
    DTRACE_VARIABLE("eval_root", eval_root),
    DTRACE_VARIABLE("db_sub", DBsub),
    DTRACE_VARIABLE("top_env", top_env),
    DTRACE_VARIABLE("modglobal", modglobal),
    DTRACE_MEMBER("env_prev", JMPENV, je_prev),
#  ifdef USE_ITHREADS
    DTRACE_MEMBER("ithread_next", dtrace_ithread, next),
    DTRACE_MEMBER("ithread_prev", dtrace_ithread, prev),
    DTRACE_MEMBER("ithread_interp", dtrace_ithread, interp),
    DTRACE_MEMBER("ithread_tid", dtrace_ithread, tid),
#  endif

    DTRACE_MEMBER("si_cxstack", PERL_SI, si_cxstack),
    DTRACE_MEMBER("si_cxix", PERL_SI, si_cxix),
    DTRACE_MEMBER("si_cxmax", PERL_SI, si_cxmax),
    DTRACE_MEMBER("si_cxsubix", PERL_SI, si_cxsubix),
    DTRACE_MEMBER("si_prev", PERL_SI, si_prev),
    DTRACE_MEMBER("si_next", PERL_SI, si_next),
    DTRACE_MEMBER("si_type", PERL_SI, si_type),
    DTRACE_NUMBER("si_main", PERLSI_MAIN),

    DTRACE_NUMBER("cx_size", sizeof(PERL_CONTEXT)),
    DTRACE_MEMBER("cx_type", PERL_CONTEXT, cx_type),
    DTRACE_MEMBER("cx_u16", PERL_CONTEXT, blk_u16),
    DTRACE_MEMBER("cx_oldcop", PERL_CONTEXT, blk_oldcop),
    DTRACE_MEMBER("cx_retop", PERL_CONTEXT, blk_sub.retop),
    DTRACE_MEMBER("cx_cv", PERL_CONTEXT, blk_sub.cv),
    DTRACE_MEMBER("cx_olddepth", PERL_CONTEXT, blk_sub.olddepth),
    DTRACE_MEMBER("cx_format_cv", PERL_CONTEXT, blk_format.cv),
    DTRACE_NUMBER("cxt_mask", CXTYPEMASK),
    DTRACE_NUMBER("cxt_sub", CXt_SUB),
    DTRACE_NUMBER("cxt_format", CXt_FORMAT),
    DTRACE_NUMBER("cxt_eval", CXt_EVAL),
    DTRACE_NUMBER("cxp_multicall", CXp_MULTICALL),
    DTRACE_NUMBER("cxp_fake", CXp_SUB_RE_FAKE),
    DTRACE_NUMBER("cxp_closed", CXp_DTRACE_CLOSED),
#  ifdef CXp_TRY
    DTRACE_NUMBER("cxp_eval_block", CXp_EVALBLOCK),
    DTRACE_NUMBER("cxp_try", CXp_TRY),
#  else
    DTRACE_NUMBER("cxp_eval_block", CXp_TRYBLOCK),
#  endif

    DTRACE_MEMBER("op_next", OP, op_next),
    DTRACE_MEMBER("op_sibparent", OP, op_sibparent),
    DTRACE_MEMBER("op_targ", OP, op_targ),
    DTRACE_MEMBER("op_flags", OP, op_flags),
    DTRACE_MEMBER("op_first", UNOP, op_first),
    DTRACE_OBJECT("op_type", dtrace_op_type_bits),
    DTRACE_OBJECT("op_moresib", dtrace_op_moresib_bits),
    DTRACE_NUMBER("opf_kids", OPf_KIDS),
    DTRACE_NUMBER("opt_null", OP_NULL),
    DTRACE_NUMBER("opt_scope", OP_SCOPE),
    DTRACE_NUMBER("opt_nextstate", OP_NEXTSTATE),
    DTRACE_NUMBER("opt_dbstate", OP_DBSTATE),
    DTRACE_NUMBER("opt_leavesub", OP_LEAVESUB),
    DTRACE_NUMBER("opt_leavesublv", OP_LEAVESUBLV),
    DTRACE_NUMBER("opt_leaveeval", OP_LEAVEEVAL),
    DTRACE_NUMBER("opt_entertry", OP_ENTERTRY),
    DTRACE_NUMBER("opt_entersub", OP_ENTERSUB),
    DTRACE_NUMBER("opt_gv", OP_GV),
    DTRACE_NUMBER("opt_method_named", OP_METHOD_NAMED),
    DTRACE_NUMBER("opt_die", OP_DIE),
    DTRACE_MEMBER("cop_line", COP, cop_line),
#  ifdef USE_ITHREADS
    DTRACE_MEMBER("cop_file", COP, cop_file),
#  else
    DTRACE_MEMBER("cop_filegv", COP, cop_filegv),
#  endif

    DTRACE_MEMBER("sv_any", SV, sv_any),
    DTRACE_MEMBER("sv_flags", SV, sv_flags),
    DTRACE_MEMBER("sv_u", SV, sv_u.svu_pv),
    DTRACE_MEMBER("sv_uv", XPVUV, xuv_u.xivu_uv),
    DTRACE_NUMBER("svt_mask", SVTYPEMASK),
    DTRACE_NUMBER("svf_rok", SVf_ROK),
    DTRACE_NUMBER("svt_gv", SVt_PVGV),
    DTRACE_NUMBER("svt_lv", SVt_PVLV),
    DTRACE_NUMBER("svt_hv", SVt_PVHV),
    DTRACE_NUMBER("svt_cv", SVt_PVCV),
    DTRACE_NUMBER("svt_fm", SVt_PVFM),

    DTRACE_MEMBER("cv_flags", XPVCV, xcv_flags),
    DTRACE_MEMBER("cv_name", XPVCV, xcv_gv_u),
    DTRACE_MEMBER("cv_stash", XPVCV, xcv_stash),
    DTRACE_MEMBER("cv_root", XPVCV, xcv_root_u.xcv_root),
    DTRACE_MEMBER("cv_start", XPVCV, xcv_start_u.xcv_start),
    DTRACE_MEMBER("cv_depth", XPVCV, xcv_depth),
    DTRACE_NUMBER("cvf_named", CVf_NAMED),
    DTRACE_NUMBER("cvf_lexical", CVf_LEXICAL),
    DTRACE_NUMBER("cvf_xsub", CVf_ISXSUB),

    DTRACE_MEMBER("gv_name", XPVGV, xiv_u.xivu_namehek),
    DTRACE_MEMBER("gv_stash", XPVGV, xnv_u.xgv_stash),
    DTRACE_MEMBER("gp_egv", GP, gp_egv),
    DTRACE_MEMBER("gp_cv", GP, gp_cv),

    DTRACE_MEMBER("hv_max", XPVHV, xhv_max),
    DTRACE_MEMBER("hv_keys", XPVHV, xhv_keys),
    DTRACE_NUMBER("hvf_aux", SVf_OOK),
#  if PERL_REVISION > 5 || PERL_VERSION >= 36 /* before, it follows HvARRAY */
    DTRACE_NUMBER("hv_aux", STRUCT_OFFSET(struct xpvhv_with_aux, xhv_aux)),
#  endif
    DTRACE_MEMBER("aux_name", struct xpvhv_aux, xhv_name_u),
    DTRACE_MEMBER("aux_name_count", struct xpvhv_aux, xhv_name_count),
    DTRACE_MEMBER("he_next", HE, hent_next),
    DTRACE_MEMBER("he_key", HE, hent_hek),
    DTRACE_MEMBER("he_value", HE, he_valu.hent_val),
    DTRACE_MEMBER("hek_length", HEK, hek_len),
    DTRACE_NUMBER("hek_key", STRUCT_OFFSET(HEK, hek_key)),
    DTRACE_NUMBER("hekf_utf8", HVhek_UTF8),

    DTRACE_NUMBER("", 0)
};

#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
