/* The meter as a source: gets each interpreter's meter started, and finds out which were late. */
#include "source/source.h"

#include <errno.h>

#include "source/meter/meter.h"
#include "target/advice.h"
#include "target/process.h"
#include "target/thread.h"
#include "util/table.h"

/* How often to look at a meter that is not mapped, and at one that has its ticket but is silent. */
#define GLANCE_NS 20000000ULL
#define LOOK_NS 1000000000ULL
#define LOOKS_A_SECOND 100
#define PATIENCE_NS 200000000

struct process {
	pid_t pid;
	const struct ps_mailbox *mailbox; /* of the interpreter that it runs now, or NULL */
	uint64_t rung_ns, next_look_ns;
	unsigned loads, starts; /* interpreters with a meter; and those counted from their start */
	bool held, joined, refused, ended;
};

struct meters {
	struct ps_source source;
	const struct ps_source_options *options;
	const struct ps_source_host *host;
	struct ps_meter *meter;
	struct ps_table mailboxes, processes;
	uint64_t started_ns, next_round_ns;
	pid_t first_rung;
	bool any_joined, said_waiting;
	int64_t gaps, unseen;
	int64_t nameless; /* meters that have told of a sandbox, less those found in one */
	uint64_t unanswered;
};

static struct process *process_of(struct meters *meters, pid_t pid)
{
	struct process *process = ps_table_get(&meters->processes, (uint64_t)pid);

	if (!process) {
		process = ps_table_put(&meters->processes, (uint64_t)pid,
				       ps_alloc(1, sizeof(*process)));
		process->pid = pid;
	}
	return process;
}

/* Whoever counts the process from now on answers for what it has done so far. */
static char *drop(struct meters *meters, struct process *process, enum ps_ring result, int error)
{
	bool is_news = !process->refused;

	meters->nameless -= is_news && (result == PS_RING_SANDBOXED || error == EPERM);
	process->loads -= process->loads > process->starts;
	process->mailbox = NULL;
	process->rung_ns = 0;
	process->refused = true;
	return is_news ? ps_ring_sentence(result, process->pid, error) : NULL;
}

static enum ps_attach ring(struct meters *meters, struct process *process, char **why)
{
	uint64_t crowd = 1 + meters->processes.count / LOOKS_A_SECOND, before_ns = ps_now_ns();
	int error = 0;

	if (ps_meter_is_counting(meters->meter, process->pid))
		return PS_ATTACHED;

	enum ps_ring result = ps_meter_ring(meters->meter, process->mailbox, process->pid, &error);

	process->next_look_ns =
		ps_now_ns() + crowd * (result == PS_RING_UNMAPPED ? GLANCE_NS : LOOK_NS);
	if (result == PS_RING_DENIED && meters->options->launched) {
		/* It needs no help from us if it has the ticket in its environment. */
		process->next_look_ns = UINT64_MAX;
	} else if (result >= PS_RING_REFUSED) {
		*why = drop(meters, process, result, error);
		return PS_ATTACH_REFUSED;
	} else if (result == PS_RING_RUNG) {
		/*
		 * A new process may find the ticket in its environment and fork before this ring is
		 * over. If it needed the ring, it has a gap of its own.
		 */
		process->rung_ns = meters->started_ns ? before_ns : ps_now_ns();
		meters->first_rung = meters->first_rung ? meters->first_rung : process->pid;
		/* This is how an exec shows to a tracer that is not told of it. */
		if (meters->started_ns && !meters->host->is_told && !process->held)
			process->loads = process->starts + 1;
	}
	return result == PS_RING_UNMAPPED ? PS_ATTACH_PENDING : PS_ATTACHED;
}

static bool serves(struct ps_source *source, const struct ps_subject *subject, char **why)
{
	struct meters *meters = (struct meters *)source;
	const struct ps_interpreter *interpreter = subject->interpreter;
	struct ps_mailbox *mailbox = ps_alloc(1, sizeof(*mailbox));

	const uint32_t job = ps_meter_job(meters->options);
	bool has_meter = ps_mailbox_find(interpreter->file, mailbox);

	if (has_meter && (mailbox->jobs & job) == job)
		return ps_table_put(&meters->mailboxes, (uintptr_t)interpreter, mailbox);

	PS_AUTO_FREE char *advice = ps_build_advice(interpreter->language, interpreter->file);

	if (has_meter)
		*why = ps_format(
			"the meter of %s cannot do %s%s: that takes Perl 5.36 or Ruby 3.1 or "
			"later, built by this probesmith (`probesmith build %s`)",
			interpreter->file->path, ps_kinds[meters->options->kind].name,
			meters->options->keep_jit ? " --keep-jit" : "",
			interpreter->language->name);
	else
		*why = ps_format("%s has no meter: %s%s", interpreter->file->path, advice,
				 meters->options->chosen && job <= METER_CACHE
					 ? "; or leave out --via meter"
					 : "");
	free(mailbox);
	return false;
}

static enum ps_attach attach(struct ps_source *source, const struct ps_subject *subject,
			     const struct ps_arrival *arrival, char **why)
{
	struct meters *meters = (struct meters *)source;
	struct process *process = process_of(meters, subject->pid);
	const struct process *parent = ps_table_get(&meters->processes, (uint64_t)arrival->parent);
	bool is_new = !process->mailbox;

	process->mailbox = ps_table_get(&meters->mailboxes, (uintptr_t)subject->interpreter);
	process->held |= arrival->since_ns == PS_NOT_YET;

	/* A child has its parent's ticket, wherever that has moved since it joined. */
	if (arrival->way == PS_FORKED && parent && parent->rung_ns < arrival->since_ns) {
		if (process->held)
			ps_meter_reach(meters->meter, process->pid);
		process->next_look_ns = ps_now_ns() + LOOK_NS;
		return PS_ATTACH_PENDING;
	}
	process->loads += is_new && meters->started_ns && arrival->way != PS_FOUND;
	if (is_new && arrival->way == PS_AHEAD && ps_meter_expects(meters->meter, process->pid)) {
		process->held = meters->options->holds_all;
		process->next_look_ns = ps_now_ns() + LOOK_NS;
		return process->held ? PS_ATTACHED : PS_ATTACHED_FOR_GOOD;
	}
	return ring(meters, process, why);
}

/* The exec of a held process is no surprise, even if it has announced that it drops the ticket. */
static void execed(struct ps_source *source, pid_t pid, bool by_other_thread)
{
	struct meters *meters = (struct meters *)source;
	struct process *process = ps_table_get(&meters->processes, (uint64_t)pid);

	(void)by_other_thread;
	ps_meter_ended(meters->meter, pid);
	if (!process)
		return;
	meters->unseen -= process->held && process->mailbox;
	process->mailbox = NULL;
	process->refused = false;
}

/* Its last letter may be unread, so the next round settles it. */
static void detach(struct ps_source *source, pid_t pid)
{
	struct meters *meters = (struct meters *)source;
	struct process *process = ps_table_get(&meters->processes, (uint64_t)pid);

	ps_meter_ended(meters->meter, pid);
	if (process)
		process->ended = true;
}

static void take_refusal(struct meters *meters, pid_t pid)
{
	struct process *process = process_of(meters, pid);

	/* The letter can overtake the news that the interpreter was loaded, which is then no gap.
	 */
	process->starts +=
		!process->refused && !process->mailbox && process->loads == process->starts;

	PS_AUTO_FREE char *why =
		drop(meters, process, PS_RING_REFUSED, ps_meter_refusal(meters->meter));

	if (why)
		meters->host->give_up(meters->host->context, &meters->source, pid, why);
}

static bool take_news(pid_t pid, enum meter_occasion occasion, void *context)
{
	struct meters *meters = context;
	const struct ps_source_host *host = meters->host;

	if (occasion == METER_EXEC) {
		meters->unseen += !host->sees_all;
		return false;
	}
	if (occasion == METER_REFUSED) {
		if (pid)
			take_refusal(meters, pid);
		meters->nameless += !pid;
		return false;
	}
	if (!host->admit(host->context, &meters->source, pid))
		return false;

	struct process *process = process_of(meters, pid);

	process->joined = meters->any_joined = true;
	process->starts += occasion == METER_STARTED;
	return true;
}

/* One that has ended without a word may have turned its ticket down; that can no longer be seen. */
static void settle(struct meters *meters, struct process *process)
{
	if (process->loads > process->starts)
		meters->gaps++;
	else if (process->ended && process->rung_ns && !process->joined)
		meters->unanswered++;
	if (!process->ended && process->rung_ns && process->mailbox)
		ps_meter_withdraw(meters->meter, process->mailbox, process->pid);
	free(ps_table_take(&meters->processes, (uint64_t)process->pid));
}

static void look(struct meters *meters, struct process *process)
{
	const struct ps_source_host *host = meters->host;
	PS_AUTO_FREE char *why = NULL;
	enum ps_attach result = ring(meters, process, &why);

	if (result == PS_ATTACH_REFUSED)
		host->give_up(host->context, &meters->source, process->pid, why);
	else if (process->rung_ns)
		host->admit(host->context, &meters->source, process->pid);
}

static void go_round(struct meters *meters, uint64_t now)
{
	for (size_t i = meters->processes.count; i--;) {
		struct process *process = meters->processes.rows[i].value;

		if (process->ended)
			settle(meters, process);
		else if (process->mailbox && now >= process->next_look_ns)
			look(meters, process);
	}
}

static void say_if_waiting(struct meters *meters, uint64_t now)
{
	bool waiting = meters->first_rung && !meters->any_joined && !meters->options->launched &&
		       now > meters->started_ns + PATIENCE_NS;

	if (waiting && !meters->said_waiting)
		ps_say("waiting for process %d to make a call, which starts its meter",
		       (int)meters->first_rung);
	else if (meters->said_waiting && meters->any_joined)
		ps_say("the meter has started");
	meters->said_waiting = waiting;
}

static bool poll_meters(struct ps_source *source)
{
	struct meters *meters = (struct meters *)source;
	uint64_t now = ps_now_ns();

	ps_meter_update(meters->meter, take_news, meters);
	if (now >= meters->next_round_ns) {
		go_round(meters, now);
		meters->next_round_ns = now + GLANCE_NS;
	}
	say_if_waiting(meters, now);
	source->is_busy = ps_meter_is_counting(meters->meter, 0);
	return false;
}

static int start(struct ps_source *source, const pid_t *pids, size_t count)
{
	(void)pids, (void)count;
	((struct meters *)source)->started_ns = ps_now_ns();
	return 0;
}

static void take_census(struct meters *meters)
{
	if (meters->options->kind != PS_KIND_MEMORY || !meters->started_ns)
		return;
	ps_meter_ask(meters->meter);
	for (size_t i = 0; i < meters->processes.count; i++) {
		const struct process *process = meters->processes.rows[i].value;

		if (process->mailbox && ps_meter_is_counting(meters->meter, process->pid))
			ps_mailbox_nudge(process->mailbox, process->pid);
	}
	ps_meter_await(meters->meter);
}

static void take(struct ps_source *source, struct ps_merger *merger)
{
	struct meters *meters = (struct meters *)source;

	if (source->is_busy) {
		ps_meter_update(meters->meter, take_news, meters);
		take_census(meters);
	}
	ps_meter_take(meters->meter, merger);
}

static void stop(struct ps_source *source)
{
	struct meters *meters = (struct meters *)source;

	ps_meter_update(meters->meter, take_news, meters);
	go_round(meters, UINT64_MAX - 1);
	take_census(meters);
	ps_meter_stop(meters->meter, take_news, meters);
	source->is_busy = false;
	while (meters->processes.count)
		settle(meters, meters->processes.rows[0].value);
	if (meters->nameless > 0) {
		PS_AUTO_FREE char *why = ps_ring_sentence(PS_RING_SANDBOXED, 0, 0);

		meters->host->give_up(meters->host->context, source, 0, why);
		meters->gaps -= meters->nameless--;
	}
}

static void read_meters(struct ps_source *source, struct ps_merger *merger)
{
	const struct meters *meters = (struct meters *)source;

	ps_meter_read(meters->meter, merger);
	ps_recording_lose(merger->recording, "attach_gaps", meters->gaps > 0 ? meters->gaps : 0);
	ps_recording_lose(merger->recording, "process_events",
			  meters->unseen > 0 ? meters->unseen : 0);
	ps_recording_lose(merger->recording, "untraced_processes",
			  meters->nameless > 0 ? meters->nameless : 0);
	ps_recording_lose(merger->recording, "unanswered", meters->unanswered);
}

static bool saw_thread(struct ps_source *source, pid_t pid, pid_t tid)
{
	return ps_meter_saw_thread(((struct meters *)source)->meter, pid,
				   ps_thread_own_id(pid, tid));
}

static void close_meters(struct ps_source *source)
{
	struct meters *meters = (struct meters *)source;

	ps_meter_close(meters->meter);
	free(source->variable);
	ps_table_free(&meters->processes, free);
	ps_table_free(&meters->mailboxes, free);
	free(meters);
}

static struct ps_source *open_meters(const struct ps_source_options *options,
				     const struct ps_source_host *host)
{
	struct ps_meter *meter = ps_meter_open(options, host->epoll);

	if (!meter)
		return NULL;

	struct meters *meters = ps_alloc(1, sizeof(*meters));

	*meters = (struct meters){{&ps_meter_source, false, NULL}, options, host, .meter = meter};
	meters->source.variable = ps_format(METER_VARIABLE "=%s", ps_meter_variable(meter));
	return &meters->source;
}

const struct ps_source_type ps_meter_source = {
	.name = "meter",
	.title = "the meter",
	.starts_early = true,
	.open = open_meters,
	.close = close_meters,
	.serves = serves,
	.attach = attach,
	.execed = execed,
	.detach = detach,
	.start = start,
	.stop = stop,
	.poll = poll_meters,
	.read = read_meters,
	.take = take,
	.saw_thread = saw_thread,
};
