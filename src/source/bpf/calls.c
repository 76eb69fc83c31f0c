#include "source/bpf/job.h"

#include "calls.skel.h"
#include "source/bpf/faults.h"
#include "source/bpf/nodes.h"
#include "source/bpf/outer.h"
#include "source/bpf/outside.h"
#include "target/advice.h"

struct calls {
	struct ps_job job;
	struct ps_source_options options;
	struct calls_bpf *skeleton;
	struct ps_faults faults;
	struct ps_outer outer;
	uint64_t started_ns, stopped_ns, kernel_faults, upstream_providers;
};

static int check_provider(const struct calls *calls, const struct ps_interpreter *interpreter)
{
	const char *path = interpreter->file->path;

	if (interpreter->provider == PS_PROVIDER_OURS)
		return 0;
	if (interpreter->provider != PS_PROVIDER_UPSTREAM) {
		ps_interpreter_explain(interpreter);
		return -1;
	}

	PS_AUTO_FREE char *advice = ps_build_advice(interpreter->language, interpreter->file);
	bool is_ruby = interpreter->language == &ps_ruby;

	/* A crash of a command that the user has just started costs little, and loses no state. */
	if (!calls->options.force && !(is_ruby && calls->options.launched))
		return ps_fail("%s has upstream's provider, and attaching to it can crash the "
			       "process: %s; or give --force to risk it",
			       path, advice);
	if (is_ruby)
		ps_say("%s has only upstream's probes, which can crash it, and fire only while "
		       "the program has a TracePoint on, such as TracePoint.new {}.enable: %s",
		       path, advice);
	else
		ps_say("%s has upstream's provider, and attaching to it can crash the process",
		       path);
	return 0;
}

static int plan_calls(struct ps_job *job, const struct ps_subject *subject, struct ps_plan *plan)
{
	static const struct {
		const char *probe;
		uint32_t role;
	} roles[] = {
		{"sub-return", PS_ROLE_RETURN},
		{"xs-return", PS_ROLE_NATIVE | PS_ROLE_RETURN},
		{"method-return", PS_ROLE_RUBY | PS_ROLE_RETURN},
		{"cmethod-return", PS_ROLE_RUBY | PS_ROLE_NATIVE | PS_ROLE_RETURN},
		{"sub-entry", 0},
		{"xs-entry", PS_ROLE_NATIVE},
		{"method-entry", PS_ROLE_RUBY},
		{"cmethod-entry", PS_ROLE_RUBY | PS_ROLE_NATIVE},
	};
	struct calls *calls = (struct calls *)job;
	const struct ps_interpreter *interpreter = subject->interpreter;
	bool upstream = interpreter->provider == PS_PROVIDER_UPSTREAM;

	if (check_provider(calls, interpreter) < 0)
		return -1;
	for (size_t i = 0; i < PS_COUNT(roles); i++)
		if (ps_feed_plan(job->feed, interpreter, roles[i].probe,
				 roles[i].role | (upstream ? PS_ROLE_NO_DEPTH : 0), plan) < 0)
			return -1;
	if (!plan->count)
		return ps_fail("%s has no probes for calls: use `probesmith build %s`",
			       interpreter->file->path, interpreter->language->name);
	/* A Perl may make no call at all, and must still have its time. */
	if (calls->skeleton->rodata->times_outside && !upstream &&
	    ps_feed_plan(job->feed, interpreter, "phase-change", PS_ROLE_NO_CALL, plan) < 0)
		return -1;
	plan->program = calls->skeleton->progs.on_call;
	calls->upstream_providers += upstream;
	return 0;
}

static bool wants_outer_frames(const struct ps_source_options *options)
{
	return options->following && options->kind != PS_KIND_CALLS;
}

static int start_calls(struct ps_job *job, const pid_t *pids, size_t count)
{
	struct calls *calls = (struct calls *)job;

	if (calls->options.kind == PS_KIND_FAULTS &&
	    ps_faults_open(&calls->faults, calls->skeleton->progs.on_fault, pids, count) < 0)
		return -1;
	calls->skeleton->bss->started_ns = calls->started_ns = ps_now_ns();
	if (wants_outer_frames(&calls->options)) {
		calls->outer = (struct ps_outer){
			.skeleton = calls->skeleton,
			.feed = job->feed,
			.for_flow = calls->options.kind == PS_KIND_FLOW,
		};
		ps_outer_read(&calls->outer, pids, count);
	}
	calls->skeleton->bss->control.enabled = true;
	return 0;
}

static void stop_calls(struct ps_job *job)
{
	struct calls *calls = (struct calls *)job;

	calls->skeleton->bss->starting = false;
	calls->skeleton->bss->control.enabled = false;
	calls->stopped_ns = ps_now_ns();
	calls->kernel_faults = ps_faults_stop(&calls->faults);
}

static void read_faults(const struct calls *calls, struct ps_merger *merger)
{
	const struct calls_bpf__bss *counts = calls->skeleton->bss;
	const uint64_t values[PS_METRICS] = {
		[PS_MINOR_FAULTS] = counts->outside_faults[0],
		[PS_MAJOR_FAULTS] = counts->outside_faults[PS_FAULT_MAJOR],
	};

	ps_recording_count(merger->recording, ps_merge_root(merger, PS_TOP_LEVEL), values);
	if (calls->kernel_faults > counts->faults_seen)
		ps_recording_lose(merger->recording, "missed_faults",
				  calls->kernel_faults - counts->faults_seen);
}

static bool saw_thread(struct ps_job *job, pid_t pid, pid_t tid)
{
	return ps_outside_has_called(((struct calls *)job)->skeleton, pid, tid);
}

static void read_calls(struct ps_job *job, struct ps_merger *merger)
{
	struct calls *calls = (struct calls *)job;
	uint64_t now_ns = calls->stopped_ns ? calls->stopped_ns : ps_now_ns();

	if (calls->options.kind != PS_KIND_FLOW)
		ps_nodes_read(job->feed, calls->skeleton->maps.nodes, calls->skeleton->maps.stacks,
			      now_ns, merger);
	if (calls->skeleton->rodata->times_outside)
		ps_outside_read(calls->skeleton, now_ns, merger);
	if (calls->options.kind == PS_KIND_FAULTS)
		read_faults(calls, merger);
	ps_feed_losses(job->feed, merger->recording);
	ps_recording_lose(merger->recording, "upstream_provider", calls->upstream_providers);
}

static void pass_step(const struct ps_flow_record *record, void *context)
{
	struct calls *calls = context;
	struct ps_step step = {
		.returning = record->returning,
		.unwinding = record->unwinding,
		.timed = record->duration_ns != PS_UNKNOWN_DURATION,
		.level = record->level,
		.process = record->process,
		.thread = record->thread,
		.fiber = record->fiber,
		.time_ns = record->time_ns - calls->started_ns,
		.duration_ns = record->duration_ns,
	};

	if (record->type == PS_RECORD_OUTER) {
		ps_outer_replay(&calls->outer, record->level, step, calls->options.on_step,
				calls->options.step_context);
		return;
	}
	ps_feed_name(calls->job.feed, &record->name, &step.function);
	step.function.label = ps_function_label(&step.function);
	calls->options.on_step(&step, calls->options.step_context);
	free(step.function.label);
}

static void free_calls(struct ps_job *job)
{
	struct calls *calls = (struct calls *)job;

	ps_faults_close(&calls->faults);
	ps_outer_free(&calls->outer);
	ps_feed_free(job->feed);
	calls_bpf__destroy(calls->skeleton);
	free(calls);
}

static int load(struct calls_bpf *skeleton, const struct ps_source_options *options)
{
	bool flow = options->kind == PS_KIND_FLOW;

	ps_outside_prepare(skeleton, options->kind == PS_KIND_CALLS && !options->untimed);
	skeleton->rodata->flow_levels = flow ? options->flow_levels : 0;
	skeleton->rodata->following = options->following;
	/* The rest is kept for the functions of calls that find no room in the tree. */
	skeleton->rodata->path_limit = options->table_size - options->table_size / 4;
	bpf_map__set_max_entries(skeleton->maps.nodes, flow ? 1 : options->table_size);
	bpf_map__set_max_entries(skeleton->maps.ring, flow ? PS_FLOW_RING_SIZE : PS_RING_SIZE);
	if (options->table_size / 4 > bpf_map__max_entries(skeleton->maps.stacks))
		bpf_map__set_max_entries(skeleton->maps.stacks, options->table_size / 4);
	if (wants_outer_frames(options)) {
		bpf_map__set_max_entries(skeleton->maps.starts, PS_MAX_STARTS);
		bpf_map__set_max_entries(skeleton->maps.outer_frames,
					 flow ? 1 : PS_MAX_OUTER_FRAMES);
	}
	bpf_program__set_autoload(skeleton->progs.on_fault, options->kind == PS_KIND_FAULTS);
	ps_uprobe_prepare(skeleton->progs.on_call);

	int error = calls_bpf__load(skeleton);

	return error ? error : calls_bpf__attach(skeleton);
}

struct ps_job *ps_calls_job(const struct ps_source_options *options)
{
	struct calls *calls = ps_alloc(1, sizeof(*calls));
	struct ps_job *job = &calls->job;

	*job = (struct ps_job){.plan = plan_calls,
			       .start = start_calls,
			       .stop = stop_calls,
			       .add = read_calls,
			       .free = free_calls,
			       .saw_thread = saw_thread};
	calls->options = *options;
	calls->skeleton = calls_bpf__open();

	int error = calls->skeleton ? load(calls->skeleton, options) : -errno;

	if (error || !calls->skeleton)
		ps_bpf_load_failed(error);
	else
		job->feed = ps_feed_new(&calls->skeleton->bss->control, calls->skeleton->maps.ring,
					pass_step, calls);
	if (job->feed)
		return job;
	free_calls(job);
	return NULL;
}
