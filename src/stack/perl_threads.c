/* Finds Perl's interpreters: the first, and those of the threads module. */
#include "stack/perl.h"

#include <inttypes.h>

#define POOL_KEY "threads::_pool" /* followed by the module's version */

/* The circular list of threads.xs, which starts with the main thread; or 0. */
static uint64_t find_pool(struct ps_stacks *stacks, uint64_t interpreter)
{
	const struct ps_perl_data *perl = PS_PERL_DATA(stacks);
	uint64_t hash = PERL_PEEK(interpreter, modglobal), type = perl->layout->svt_hv;
	uint64_t buckets = hash ? PERL_PEEK(hash, sv_u) : 0;
	uint64_t count = buckets ? PERL_PEEK(ps_perl_body(perl, hash, type, type), hv_max) + 1 : 0;

	if (buckets && perl->layout->hv_keys.size)
		ps_stacks_rely(stacks, PERL_PEEK(hash, sv_any), perl->layout->hv_keys);
	for (uint64_t i = 0; i < count && !perl->memory->fault; i++) {
		for (uint64_t entry = ps_peek_word(perl->memory, buckets + i * PS_WORD); entry;
		     entry = PERL_PEEK(entry, he_next)) {
			PS_AUTO_FREE char *key = ps_perl_hek(perl, PERL_PEEK(entry, he_key));

			if (ps_starts_with(key, POOL_KEY))
				return PERL_PEEK(PERL_PEEK(PERL_PEEK(entry, he_value), sv_any),
						 sv_uv);
		}
	}
	return 0;
}

/* An interpreter that is running has a JMPENV on the C stack. Its first is inside itself. */
static uint64_t anchor_of(const struct ps_perl_data *perl, uint64_t interpreter)
{
	uint64_t env = PERL_PEEK(interpreter, top_env);

	return env && PERL_PEEK(env, env_prev) ? env : 0;
}

static void list_pool(struct ps_stacks *stacks, uint64_t pool, struct ps_snapshot *snapshot)
{
	const struct ps_perl_data *perl = PS_PERL_DATA(stacks);
	const struct ps_perl_layout *layout = perl->layout;

	for (uint64_t previous = pool, thread;
	     (thread = ps_stacks_rely(stacks, previous, layout->ithread_next)) != pool;
	     previous = thread) {
		if (!ps_expect(perl->memory,
			       PERL_PEEK(thread, ithread_prev) == previous &&
				       snapshot->thread_count < PS_MAX_THREADS,
			       "its list of threads is broken"))
			return;

		uint64_t interpreter = ps_stacks_rely(stacks, thread, layout->ithread_interp);
		uint64_t serial = ps_stacks_rely(stacks, thread, layout->ithread_tid);
		uint64_t anchor = interpreter ? anchor_of(perl, interpreter) : 0;

		if (interpreter)
			ps_stacks_rely(stacks, interpreter, layout->top_env);
		/* Otherwise it has yet to start, or has ended and waits to be joined. */
		if (anchor)
			*PS_APPEND(snapshot->threads, snapshot->thread_count) =
				(struct ps_backtrace){
					.id = interpreter,
					.serial = serial,
					.anchor = anchor,
					.name = ps_format("tid %" PRIu64, serial),
				};
	}
}

void ps_perl_list(struct ps_stacks *stacks, struct ps_snapshot *snapshot)
{
	const struct ps_perl_data *perl = PS_PERL_DATA(stacks);
	bool several = perl->layout->first_interpreter.size;
	uint64_t first = several ? PERL_PEEK(0, first_interpreter) : 0;

	if (!ps_expect(perl->memory, (first || !several) && PERL_PEEK(first, curstackinfo),
		       "its interpreter is not running"))
		return;
	*PS_APPEND(snapshot->threads, snapshot->thread_count) =
		(struct ps_backtrace){.id = first, .anchor = anchor_of(perl, first), .main = true};

	uint64_t pool = perl->layout->ithread_next.size ? find_pool(stacks, first) : 0;

	if (pool)
		list_pool(stacks, pool, snapshot);
}
