/* Kernel probes as a source. Each process is armed by itself, so that no bystander is. */
#include "source/source.h"

#include <errno.h>
#include <string.h>

#include "source/bpf/job.h"
#include "util/table.h"
#include "util/watch.h"

/* The probes of one interpreter in one process. They stay through an exec. */
struct arm {
	const struct ps_interpreter *interpreter;
	struct ps_links links;
	uint64_t armed_ns;
};

struct process {
	struct arm *arms;
	size_t arm_count;
	bool was_late;
};

struct probes {
	struct ps_source source;
	const struct ps_source_options *options;
	int epoll;
	const char *obstacle;
	struct ps_job *job; /* NULL until it is needed */
	bool job_failed;
	struct ps_table plans, processes;
	uint64_t started_ns, gaps;
};

static int load_job(struct probes *probes)
{
	const struct ps_source_options *options = probes->options;

	if (probes->job || probes->job_failed)
		return probes->job ? 0 : -1;
	probes->job =
		options->kind == PS_KIND_CACHE ? ps_cache_job(options) : ps_calls_job(options);
	probes->job_failed = !probes->job;
	if (!probes->job || ps_watch(probes->epoll, ps_feed_fd(probes->job->feed)) < 0)
		return -1;
	return probes->started_ns ? probes->job->start(probes->job, NULL, 0) : 0;
}

static void free_plan(void *plan)
{
	free(((struct ps_plan *)plan)->probes);
	free(plan);
}

static bool serves(struct ps_source *source, const struct ps_subject *subject, char **why)
{
	struct probes *probes = (struct probes *)source;
	const struct ps_interpreter *interpreter = subject->interpreter;

	if (probes->obstacle) {
		if (interpreter->provider == PS_PROVIDER_NONE && interpreter->language == &ps_perl)
			ps_interpreter_explain(interpreter);
		else
			*why = ps_strdup(probes->obstacle);
		return false;
	}

	struct ps_plan *plan =
		ps_table_put(&probes->plans, (uintptr_t)interpreter, ps_alloc(1, sizeof(*plan)));

	return load_job(probes) == 0 && probes->job->plan(probes->job, subject, plan) == 0;
}

static struct arm *arm_of(struct probes *probes, struct process *process,
			  const struct ps_subject *subject, char **why)
{
	const struct ps_interpreter *interpreter = subject->interpreter;
	const struct ps_plan *plan = ps_table_get(&probes->plans, (uintptr_t)interpreter);
	struct arm arm = {.interpreter = interpreter};

	for (size_t i = 0; i < process->arm_count; i++)
		if (process->arms[i].interpreter == interpreter)
			return &process->arms[i];

	int error = ps_uprobe_attach(plan->program, interpreter->file, plan->probes, plan->count,
				     subject->pid, &arm.links);

	if (error && error != -ESRCH) {
		ps_links_release(&arm.links);
		*why = ps_format("cannot arm %s%s: %s%s", interpreter->file->path,
				 subject->pid ? " in a process" : "", strerror(-error),
				 error == -EMFILE ? "; raise ulimit -n, or use --binary" : "");
		return NULL;
	}
	arm.armed_ns = error ? PS_NOT_YET : ps_now_ns();
	*PS_APPEND(process->arms, process->arm_count) = arm;
	return &process->arms[process->arm_count - 1];
}

static enum ps_attach attach(struct ps_source *source, const struct ps_subject *subject,
			     const struct ps_arrival *arrival, char **why)
{
	struct probes *probes = (struct probes *)source;
	struct process *process = ps_table_get(&probes->processes, (uint64_t)subject->pid);

	if (!process)
		process = ps_table_put(&probes->processes, (uint64_t)subject->pid,
				       ps_alloc(1, sizeof(*process)));

	const struct arm *arm = arm_of(probes, process, subject, why);

	if (arm && !process->was_late && probes->started_ns && arm->armed_ns > probes->started_ns &&
	    arm->armed_ns > arrival->since_ns) {
		process->was_late = true;
		probes->gaps++;
	}
	return arm ? PS_ATTACHED : PS_ATTACH_REFUSED;
}

/*
 * Uprobes hang on a process's first thread, which dies if another thread execs. Then the old links
 * must be gone before new ones are made, or both would count.
 */
static void execed(struct ps_source *source, pid_t pid, bool by_other_thread)
{
	struct process *process =
		ps_table_get(&((struct probes *)source)->processes, (uint64_t)pid);

	while (process && by_other_thread && process->arm_count)
		ps_links_close(&process->arms[--process->arm_count].links);
}

static void free_process(void *value)
{
	struct process *process = value;

	for (size_t i = 0; process && i < process->arm_count; i++)
		ps_links_release(&process->arms[i].links);
	if (process)
		free(process->arms);
	free(process);
}

static void detach(struct ps_source *source, pid_t pid)
{
	free_process(ps_table_take(&((struct probes *)source)->processes, (uint64_t)pid));
}

static int start(struct ps_source *source, const pid_t *pids, size_t count)
{
	struct probes *probes = (struct probes *)source;
	int result = probes->job ? probes->job->start(probes->job, pids, count) : 0;

	probes->started_ns = ps_now_ns();
	return result;
}

static bool drain(struct ps_source *source)
{
	const struct ps_job *job = ((struct probes *)source)->job;

	return job && ps_feed_drain(job->feed);
}

static void stop(struct ps_source *source)
{
	struct probes *probes = (struct probes *)source;

	if (probes->job)
		probes->job->stop(probes->job);
	ps_table_free(&probes->processes, free_process);
	while (drain(source))
		continue;
}

static void read_probes(struct ps_source *source, struct ps_merger *merger)
{
	const struct probes *probes = (struct probes *)source;

	if (probes->job)
		probes->job->add(probes->job, merger);
	ps_recording_lose(merger->recording, "attach_gaps", probes->gaps);
}

static bool saw_thread(struct ps_source *source, pid_t pid, pid_t tid)
{
	struct ps_job *job = ((struct probes *)source)->job;

	return job->saw_thread(job, pid, tid);
}

static void close_probes(struct ps_source *source)
{
	struct probes *probes = (struct probes *)source;

	ps_table_free(&probes->processes, free_process);
	ps_table_free(&probes->plans, free_plan);
	if (probes->job)
		probes->job->free(probes->job);
	ps_links_wait();
	free(probes);
}

static struct ps_source *open_probes(const struct ps_source_options *options,
				     const struct ps_source_host *host)
{
	struct probes *probes = ps_alloc(1, sizeof(*probes));

	*probes = (struct probes){{&ps_bpf_source, false, NULL},
				  options,
				  host->epoll,
				  .obstacle = ps_uprobe_obstacle()};
	if (!options->chosen ||
	    (probes->obstacle ? ps_fail("%s", probes->obstacle) : load_job(probes)) == 0)
		return &probes->source;
	close_probes(&probes->source);
	return NULL;
}

const struct ps_source_type ps_bpf_source = {
	.name = "probes",
	.title = "probes",
	.needs_holding = true,
	.open = open_probes,
	.close = close_probes,
	.serves = serves,
	.attach = attach,
	.execed = execed,
	.detach = detach,
	.start = start,
	.stop = stop,
	.poll = drain,
	.read = read_probes,
	.saw_thread = saw_thread,
};
