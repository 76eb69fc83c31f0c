/* Perl's data, as seen from outside. Each function follows the macro or function that it names. */
#pragma once

#include "stack/reader.h"

#define PS_PERL_ROWS(X)                                                                            \
	X(MEMBER, MAYBE, first_interpreter)                                                        \
	X(MEMBER, ALWAYS, curcop)                                                                  \
	X(MEMBER, ALWAYS, curop)                                                                   \
	X(MEMBER, MAYBE, curpad)                                                                   \
	X(MEMBER, MAYBE, stack_sp)                                                                 \
	X(MEMBER, ALWAYS, curstackinfo)                                                            \
	X(MEMBER, ALWAYS, main_root)                                                               \
	X(MEMBER, ALWAYS, eval_root)                                                               \
	X(MEMBER, ALWAYS, db_sub)                                                                  \
	X(MEMBER, ALWAYS, top_env)                                                                 \
	X(MEMBER, ALWAYS, modglobal)                                                               \
	X(MEMBER, ALWAYS, env_prev)                                                                \
	X(MEMBER, MAYBE, ithread_next)                                                             \
	X(MEMBER, MAYBE, ithread_prev)                                                             \
	X(MEMBER, MAYBE, ithread_interp)                                                           \
	X(MEMBER, MAYBE, ithread_tid)                                                              \
	X(MEMBER, ALWAYS, si_cxstack)                                                              \
	X(MEMBER, ALWAYS, si_cxix)                                                                 \
	X(MEMBER, ALWAYS, si_cxmax)                                                                \
	X(MEMBER, ALWAYS, si_cxsubix)                                                              \
	X(MEMBER, ALWAYS, si_prev)                                                                 \
	X(MEMBER, MAYBE, si_next)                                                                  \
	X(MEMBER, ALWAYS, si_type)                                                                 \
	X(NUMBER, ALWAYS, si_main)                                                                 \
	X(NUMBER, ALWAYS, cx_size)                                                                 \
	X(MEMBER, ALWAYS, cx_type)                                                                 \
	X(MEMBER, ALWAYS, cx_u16)                                                                  \
	X(MEMBER, ALWAYS, cx_oldcop)                                                               \
	X(MEMBER, ALWAYS, cx_retop)                                                                \
	X(MEMBER, ALWAYS, cx_cv)                                                                   \
	X(MEMBER, ALWAYS, cx_olddepth)                                                             \
	X(MEMBER, ALWAYS, cx_format_cv)                                                            \
	X(NUMBER, ALWAYS, cxt_mask)                                                                \
	X(NUMBER, ALWAYS, cxt_sub)                                                                 \
	X(NUMBER, ALWAYS, cxt_format)                                                              \
	X(NUMBER, ALWAYS, cxt_eval)                                                                \
	X(NUMBER, ALWAYS, cxp_multicall)                                                           \
	X(NUMBER, ALWAYS, cxp_fake)                                                                \
	X(NUMBER, ALWAYS, cxp_closed)                                                              \
	X(NUMBER, ALWAYS, cxp_eval_block)                                                          \
	X(NUMBER, MAYBE, cxp_try)                                                                  \
	X(MEMBER, ALWAYS, op_next)                                                                 \
	X(MEMBER, ALWAYS, op_sibparent)                                                            \
	X(MEMBER, ALWAYS, op_targ)                                                                 \
	X(MEMBER, ALWAYS, op_flags)                                                                \
	X(MEMBER, ALWAYS, op_first)                                                                \
	X(BITS, ALWAYS, op_type)                                                                   \
	X(BITS, ALWAYS, op_moresib)                                                                \
	X(NUMBER, ALWAYS, opf_kids)                                                                \
	X(NUMBER, ALWAYS, opt_null)                                                                \
	X(NUMBER, ALWAYS, opt_scope)                                                               \
	X(NUMBER, ALWAYS, opt_nextstate)                                                           \
	X(NUMBER, ALWAYS, opt_dbstate)                                                             \
	X(NUMBER, ALWAYS, opt_leavesub)                                                            \
	X(NUMBER, ALWAYS, opt_leavesublv)                                                          \
	X(NUMBER, ALWAYS, opt_leaveeval)                                                           \
	X(NUMBER, ALWAYS, opt_entertry)                                                            \
	X(NUMBER, MAYBE, opt_entersub)                                                             \
	X(NUMBER, MAYBE, opt_gv)                                                                   \
	X(NUMBER, MAYBE, opt_method_named)                                                         \
	X(NUMBER, ALWAYS, opt_die)                                                                 \
	X(MEMBER, ALWAYS, cop_line)                                                                \
	X(MEMBER, MAYBE, cop_file)                                                                 \
	X(MEMBER, MAYBE, cop_filegv)                                                               \
	X(MEMBER, ALWAYS, sv_any)                                                                  \
	X(MEMBER, ALWAYS, sv_flags)                                                                \
	X(MEMBER, ALWAYS, sv_u)                                                                    \
	X(MEMBER, ALWAYS, sv_uv)                                                                   \
	X(NUMBER, ALWAYS, svt_mask)                                                                \
	X(NUMBER, MAYBE, svf_rok)                                                                  \
	X(NUMBER, ALWAYS, svt_gv)                                                                  \
	X(NUMBER, ALWAYS, svt_lv)                                                                  \
	X(NUMBER, ALWAYS, svt_hv)                                                                  \
	X(NUMBER, ALWAYS, svt_cv)                                                                  \
	X(NUMBER, ALWAYS, svt_fm)                                                                  \
	X(MEMBER, ALWAYS, cv_flags)                                                                \
	X(MEMBER, ALWAYS, cv_name)                                                                 \
	X(MEMBER, ALWAYS, cv_stash)                                                                \
	X(MEMBER, ALWAYS, cv_root)                                                                 \
	X(MEMBER, ALWAYS, cv_start)                                                                \
	X(MEMBER, ALWAYS, cv_depth)                                                                \
	X(NUMBER, ALWAYS, cvf_named)                                                               \
	X(NUMBER, ALWAYS, cvf_lexical)                                                             \
	X(NUMBER, ALWAYS, cvf_xsub)                                                                \
	X(MEMBER, ALWAYS, gv_name)                                                                 \
	X(MEMBER, ALWAYS, gv_stash)                                                                \
	X(MEMBER, ALWAYS, gp_egv)                                                                  \
	X(MEMBER, ALWAYS, gp_cv)                                                                   \
	X(MEMBER, ALWAYS, hv_max)                                                                  \
	X(MEMBER, MAYBE, hv_keys)                                                                  \
	X(NUMBER, ALWAYS, hvf_aux)                                                                 \
	X(NUMBER, MAYBE, hv_aux)                                                                   \
	X(MEMBER, ALWAYS, aux_name)                                                                \
	X(MEMBER, ALWAYS, aux_name_count)                                                          \
	X(MEMBER, ALWAYS, he_next)                                                                 \
	X(MEMBER, ALWAYS, he_key)                                                                  \
	X(MEMBER, ALWAYS, he_value)                                                                \
	X(MEMBER, ALWAYS, hek_length)                                                              \
	X(NUMBER, ALWAYS, hek_key)                                                                 \
	X(NUMBER, ALWAYS, hekf_utf8)

struct ps_perl_layout {
	PS_PERL_ROWS(PS_LAYOUT_DECLARE)
};

struct ps_perl_data {
	struct ps_memory *memory;
	const struct ps_perl_layout *layout;
	struct ps_spots *spots;
};

#define PS_PERL_DATA(stacks)                                                                       \
	(&(const struct ps_perl_data){&(stacks)->memory, (stacks)->layout, &(stacks)->spots})

/* These two need a `perl` in scope. */
#define PERL_PEEK(base, member) ps_peek(perl->memory, (base), perl->layout->member)
#define PERL_SIGNED(base, member) ps_peek_signed(perl->memory, (base), perl->layout->member)

/* SvANY(), of an SV that must have one of the two types. */
uint64_t ps_perl_body(const struct ps_perl_data *perl, uint64_t sv, uint64_t type, uint64_t other);
char *ps_perl_hek(const struct ps_perl_data *perl, uint64_t hek);

/* Sets the spot's label as cv_name() would, and its function as the probes would. */
void ps_perl_name(const struct ps_perl_data *perl, uint64_t cv, struct ps_spot *spot);

/* CopFILE() */
char *ps_perl_file(const struct ps_perl_data *perl, uint64_t cop);

/* A frame is where it called the next one in, and the innermost is where the interpreter is. */
struct ps_perl_place {
	uint64_t cop, op;
	bool before; /* it is at the op that leads to OP */
};

/* closest_cop(), or 0 if the op is not in the statement. */
uint64_t ps_perl_closest_cop(const struct ps_perl_data *perl, struct ps_perl_place place);

/* The statement before this one in its block, or 0. */
uint64_t ps_perl_previous_cop(const struct ps_perl_data *perl, uint64_t cop);

/* The last child of an op, past those that were optimised away; or 0. */
uint64_t ps_perl_last_operand(const struct ps_perl_data *perl, uint64_t op);

bool ps_perl_is_eval_block(const struct ps_perl_data *perl, uint64_t parent);

/* The nearest op around OP that has a context to itself: that of an eval block, or the root. */
uint64_t ps_perl_scope(const struct ps_perl_data *perl, uint64_t op);

/* A sub's first statement, or 0. */
uint64_t ps_perl_first_cop(const struct ps_perl_data *perl, uint64_t cv_body);

/* The op at the top of the tree that holds OP. */
uint64_t ps_perl_root(const struct ps_perl_data *perl, uint64_t op);

void ps_perl_list(struct ps_stacks *stacks, struct ps_snapshot *snapshot);
void ps_perl_shoot(struct ps_stacks *stacks, struct ps_backtrace *thread,
		   enum ps_exposure exposure);
enum ps_sight ps_perl_develop(struct ps_stacks *stacks, struct ps_backtrace *thread, bool asleep);

/* What stands in place of a CV for a frame that has none. */
enum {
	PS_PERL_TOP = 1,
	PS_PERL_EVAL,
	PS_PERL_STATEMENT, /* no frame: the spot only tells the statement's scope */
};

struct ps_spot *ps_perl_spot(const struct ps_perl_data *perl, uint64_t cv,
			     struct ps_perl_place place);

/* PL_op, PL_curpad and PL_stack_sp. */
struct ps_perl_registers {
	uint64_t op, pad, sp;
	uint64_t top, above; /* what is at SP and after it; 0 unless the thread stood still */
};

/* The XS sub that the op is in, or NULL. It leaves no fault. */
struct ps_spot *ps_perl_xs(const struct ps_perl_data *perl, struct ps_perl_registers now);

/* &DB::sub, through which the debugger makes every call; or 0. */
uint64_t ps_perl_debugger_sub(const struct ps_perl_data *perl, uint64_t interpreter);
