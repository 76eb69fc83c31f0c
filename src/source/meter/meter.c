#include "source/meter/meter.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "target/process.h"

#define BUDGET_FOR_A_NODE 512

#define OFFER_EVERY_NS 500000000
#define GLANCE_US 10000
#define HEARING_NS 2000000000ULL
#define WORK_NS 300000000000ULL

struct ps_meter {
	struct meter_ticket ticket;
	char *variable, *wishes;
	struct ps_listener *listener;
	struct ps_census census;
	struct ps_spans spans;
	uint64_t next_offer_ns;
	int refusal;
};

uint32_t ps_meter_job(const struct ps_source_options *options)
{
	static const uint32_t jobs[PS_KINDS] = {[PS_KIND_CALLS] = METER_CALLS,
						[PS_KIND_CACHE] = METER_CACHE,
						[PS_KIND_LATENCY] = METER_SPANS,
						[PS_KIND_MEMORY] = METER_MEMORY,
						[PS_KIND_CHURN] = METER_CHURN};

	return jobs[options->kind] | (options->keep_jit ? METER_KEEP_JIT : 0);
}

static char *make_wishes(const struct ps_span_options *spans)
{
	char *wishes = spans->count ? ps_format("%" PRIu64 "\n%" PRIu32 "\n%s", spans->least_ns,
						spans->keep, spans->key ? spans->key : "")
				    : ps_strdup("");

	for (size_t i = 0; i < spans->count; i++) {
		PS_AUTO_FREE char *start = wishes;

		wishes = ps_format("%s\n%s", start, spans->patterns[i]);
	}
	return wishes;
}

static struct meter_ticket make_ticket(const struct ps_source_options *options, bool is_tsc)
{
	struct ps_process_status own;
	struct meter_ticket ticket = {
		.flags = METER_READS_2 | ps_meter_job(options) |
			 (options->spans.are_defaults ? METER_OUTERMOST : 0) |
			 (options->holders ? METER_HOLDERS : 0) |
			 (options->collects ? METER_COLLECT : 0) |
			 (options->spans.no_cpu_clock ? METER_NO_CPU_CLOCK : 0),
		.nodes = options->table_size,
		.pid = (uint32_t)getpid(),
		.uid = geteuid(),
		.address = ps_random(),
		.secret = ps_random() | 1,
	};

	if (options->kind == PS_KIND_CALLS && !options->untimed)
		ticket.flags |= METER_TIMED | (is_tsc ? METER_TSC : 0);
	/* A filter that is on this process too is a container's. */
	if (ps_process_status(0, &own) && own.seccomp_filters)
		ticket.flags |= METER_SANDBOX_1 | MIN(own.seccomp_filters, 255U)
							  << METER_FILTERS_SHIFT;
	if (options->chosen)
		ticket.flags |= METER_SANDBOX_1 | METER_SANDBOX_2;
	return ticket;
}

struct ps_meter *ps_meter_open(const struct ps_source_options *options, int epoll)
{
	struct ps_meter *meter = ps_alloc(1, sizeof(*meter));
	struct ps_census *census = &meter->census;
	const struct meter_ticket *ticket = &meter->ticket;

	census->clock = ps_clock_new();
	meter->ticket = make_ticket(options, census->clock.is_tsc);
	meter->wishes = make_wishes(&options->spans);
	/* A command inherits our limits, which protocol 1 does not heed. Nor does it know all jobs.
	 */
	meter->variable = ps_format(
		"%s1.%x.%x.%x.%x.%" PRIx64 ".%" PRIx64 "%s%s",
		ps_is_short_of_memory(getpid()) || ps_meter_job(options) > METER_CACHE ? "+" : "",
		ticket->flags, ticket->nodes, ticket->pid, ticket->uid, ticket->address,
		ticket->secret, *meter->wishes ? ":" : "", meter->wishes);
	census->ticket = (struct ps_extent){.flags = ticket->flags, .nodes = ticket->nodes};
	meter->spans.options = &options->spans;
	census->spans = options->spans.count ? &meter->spans : NULL;
	census->totals_only = options->totals_only;
	census->last_tick = census->clock.first_tick;
	census->merger = ps_merger_new(&census->ended, ps_meter_budget(meter));
	meter->listener = ps_listener_open(ticket, epoll);
	if (meter->listener)
		return meter;
	ps_meter_close(meter);
	return NULL;
}

size_t ps_meter_budget(const struct ps_meter *meter)
{
	return (size_t)METER_SCALE(meter->ticket.nodes) * BUDGET_FOR_A_NODE;
}

const char *ps_meter_variable(const struct ps_meter *meter)
{
	return meter->variable;
}

void ps_meter_reach(struct ps_meter *meter, pid_t pid)
{
	if (meter->listener)
		ps_listener_reach(meter->listener, pid);
}

bool ps_meter_expects(struct ps_meter *meter, pid_t pid)
{
	PS_AUTO_FREE char *variable = ps_process_variable(pid, METER_VARIABLE);
	PS_AUTO_CLOSE int proc = ps_process_open(pid, "root/proc/self", O_PATH | O_NOFOLLOW);
	struct ps_process_status status;

	return variable && strcmp(variable, meter->variable) == 0 &&
	       ps_process_namespace(pid, "user") == ps_process_namespace(0, "user") &&
	       ps_process_status(pid, &status) && !status.has_mixed_ids &&
	       (meter->ticket.flags & METER_SANDBOX_2 || (proc >= 0 && !ps_has_own_sandbox(pid))) &&
	       ps_listener_reach(meter->listener, pid);
}

enum ps_ring ps_meter_ring(struct ps_meter *meter, const struct ps_mailbox *mailbox, pid_t pid,
			   int *error)
{
	return ps_mailbox_ring(mailbox, pid, meter->ticket, meter->wishes, meter->listener, error);
}

void ps_meter_withdraw(const struct ps_meter *meter, const struct ps_mailbox *mailbox, pid_t pid)
{
	ps_mailbox_withdraw(mailbox, pid, meter->ticket.secret);
}

static void take_letter(const struct ps_letter *letter, void *context)
{
	struct ps_meter *meter = context;
	struct ps_census *census = &meter->census;

	meter->refusal = letter->error;
	if (letter->occasion == METER_EXEC)
		census->visit(0, METER_EXEC, census->context);
	else if (letter->occasion == METER_REFUSED)
		census->visit(letter->pid, METER_REFUSED, census->context);
	else if (letter->occasion <= METER_FORKED)
		ps_census_add(census, letter);
}

int ps_meter_refusal(const struct ps_meter *meter)
{
	return meter->refusal;
}

/* In protocol 1 a child keeps its parent's memory until it has sent its own, so letters are read
 * again after an end. */
void ps_meter_update(struct ps_meter *meter, ps_meter_news_fn *visit, void *context)
{
	if (!meter->listener)
		return;
	meter->census.visit = visit;
	meter->census.context = context;
	ps_listener_read(meter->listener, take_letter, meter);
	if (ps_census_update(&meter->census, false))
		ps_listener_read(meter->listener, take_letter, meter);
	if (meter->census.spans && ps_now_ns() >= meter->next_offer_ns) {
		ps_census_offer(&meter->census);
		meter->next_offer_ns = ps_now_ns() + OFFER_EVERY_NS;
	}
}

void ps_meter_ended(struct ps_meter *meter, pid_t pid)
{
	ps_census_cut_off(&meter->census, pid);
}

bool ps_meter_is_counting(const struct ps_meter *meter, pid_t pid)
{
	struct ps_slice *slice = ps_table_get(&meter->census.slices, (uint64_t)pid);

	if (!pid)
		return meter->census.pool_count > 0;
	return slice && !ps_pool_is_over(slice->pool) && !ps_owner_has_gone(&slice->owner);
}

bool ps_meter_saw_thread(const struct ps_meter *meter, pid_t pid, pid_t tid)
{
	const struct ps_slice *slice = ps_table_get(&meter->census.slices, (uint64_t)pid);

	return slice && ps_slice_saw_thread(slice, tid);
}

/* The socket goes last, since another tracer takes that for the sign that the meters are free. */
void ps_meter_stop(struct ps_meter *meter, ps_meter_news_fn *visit, void *context)
{
	if (!meter->listener)
		return;
	ps_meter_update(meter, visit, context);
	ps_census_stop(&meter->census);
	ps_listener_shut(meter->listener);
	ps_listener_read(meter->listener, take_letter, meter);
	ps_census_stop(&meter->census);
	ps_listener_close(meter->listener);
	meter->listener = NULL;
	if (meter->census.spans)
		ps_recording_note(&meter->census.ended, "unmatched_spans",
				  ps_spans_say_unmatched(&meter->spans));
}

void ps_meter_ask(struct ps_meter *meter)
{
	ps_census_update(&meter->census, true);
	for (size_t i = 0; i < meter->census.pool_count; i++)
		ps_pool_ask(meter->census.pools[i]);
}

/* A process that makes no call never hears. One that has heard is at work on it. */
void ps_meter_await(struct ps_meter *meter)
{
	struct ps_census *census = &meter->census;
	const uint64_t start = ps_now_ns();
	uint64_t deaf, busy;

	do {
		usleep(GLANCE_US);
		ps_census_update(census, true);
		deaf = busy = 0;
		for (size_t i = 0; i < census->pool_count; i++)
			ps_pool_count_silent(census->pools[i], &deaf, &busy);
	} while ((deaf || busy) && ps_now_ns() - start < (busy ? WORK_NS : HEARING_NS));
	ps_recording_lose(&census->ended, "no_census", deaf + busy);
}

void ps_meter_take(struct ps_meter *meter, struct ps_merger *merger)
{
	struct ps_census *census = &meter->census;

	if (census->spans)
		ps_census_offer(census);
	for (size_t i = 0; census->spans && i < census->pool_count; i++)
		ps_pool_begin_period(census->pools[i]);
	ps_merge_recording(merger, &census->ended);
	ps_merger_free(&census->merger);
	ps_recording_free(&census->ended);
	census->merger = ps_merger_new(&census->ended, ps_meter_budget(meter));
}

void ps_meter_read(const struct ps_meter *meter, struct ps_merger *merger)
{
	ps_census_read(&meter->census, merger);
}

void ps_meter_close(struct ps_meter *meter)
{
	if (!meter)
		return;
	ps_census_free(&meter->census);
	ps_listener_close(meter->listener);
	free(meter->variable);
	free(meter->wishes);
	ps_spans_free(&meter->spans);
	free(meter);
}
