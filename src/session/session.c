#include "session/session.h"

#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>

#include "follow/command.h"
#include "session/metering.h"
#include "session/signals.h"
#include "target/process.h"
#include "util/text.h"

#define TICK_MS 50
#define PATIENCE_NS 200000000

struct ps_session {
	struct ps_session_options options;
	struct ps_catalog catalog;
	struct ps_family family;
	struct ps_launch launch;
	struct ps_links everywhere;
	struct ps_whereabouts whereabouts;
	int epoll, signals;
	bool interrupted, waiting;
	uint64_t began_ns, stopped_ns;
	int64_t started;
};

static int open_binary(struct ps_session *session)
{
	const char *path = session->options.binary;
	struct ps_interpreter *interpreter = ps_interpreter_open(path);
	const struct ps_known *known =
		interpreter ? ps_catalog_add(&session->catalog, interpreter, path, 0) : NULL;

	if (!known || !known->usable)
		return -1;

	int error = ps_uprobe_attach(known->plan.program, interpreter->file, known->plan.probes,
				     known->plan.count, 0, &session->everywhere);

	return error ? ps_fail("cannot arm %s: %s", interpreter->file->path, strerror(-error)) : 0;
}

static int open_process(struct ps_session *session)
{
	pid_t pid = session->options.pid;
	struct ps_process_status status;

	session->whereabouts = (struct ps_whereabouts){ps_process_open(pid, "cwd", O_PATH),
						       ps_process_open(pid, "root", O_PATH)};
	/* A meter counts from the moment that it is rung. */
	session->began_ns = ps_now_ns();
	if (ps_process_status(pid, &status) && ps_family_open(&session->family, status.leader) < 0)
		return -1;
	if (ps_family_is_armed(&session->family))
		return 0;
	/* Whatever is wrong with an interpreter that was found has been said. */
	if (!session->catalog.first)
		ps_interpreter_close(ps_process_interpreter(pid));
	return -1;
}

static int open_command(struct ps_session *session)
{
	struct ps_family *family = &session->family;
	PS_AUTO_FREE char *executable = ps_launch_executable(session->options.command);
	struct ps_known *known =
		executable ? ps_catalog_program(&session->catalog, executable, 0) : NULL;
	pid_t pid = session->launch.child.pid;

	if (!executable || (known && !known->usable))
		return -1;
	family->is_command = true;
	family->holding = !session->options.no_ptrace && ps_launch_hold(&session->launch);
	if (ps_family_open(family, pid) < 0)
		return -1;
	return known && ps_member_arm(ps_family_member(family, pid), known, &session->catalog)
				       ->failed
		       ? -1
		       : 0;
}

static int open_meter(struct ps_session *session)
{
	const struct ps_session_options *options = &session->options;
	const struct ps_meter_options wanted = {
		.kind = options->source.kind,
		.table_size = options->source.table_size,
		.timed = !options->source.untimed,
		.totals_only = options->source.totals_only,
		.any_sandbox = options->via == PS_VIA_METER,
	};

	if (options->via == PS_VIA_PROBES)
		return 0;
	session->catalog.meter = ps_meter_open(&wanted, session->epoll);
	return session->catalog.meter || options->via == PS_VIA_EITHER ? 0 : -1;
}

static int start_command(struct ps_session *session)
{
	const struct ps_meter *meter = session->catalog.meter;

	if (meter)
		setenv(METER_VARIABLE, ps_meter_variable(meter), true);

	int result = ps_launch_start(&session->launch, session->options.command);

	unsetenv(METER_VARIABLE);
	return result;
}

static int prepare(struct ps_session *session)
{
	const struct ps_session_options *options = &session->options;
	enum ps_kind kind = options->source.kind;
	struct ps_catalog *catalog = &session->catalog;
	struct rlimit files;

	session->epoll = epoll_create1(EPOLL_CLOEXEC);
	session->family = (struct ps_family){.catalog = catalog, .epoll = session->epoll};
	*catalog = (struct ps_catalog){
		.options = &options->source,
		.via = options->via,
		.epoll = session->epoll,
		.announces = !options->quiet && (kind == PS_KIND_CALLS || kind == PS_KIND_CACHE),
	};
	if (open_meter(session) < 0 || (options->command && start_command(session) < 0))
		return -1;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

	catalog->obstacle = ps_uprobe_obstacle();
	if (catalog->obstacle && !catalog->meter)
		return ps_fail("%s", catalog->obstacle);
	session->signals = ps_signals_open();
	if (ps_watch(session->epoll, session->signals) < 0 ||
	    (!catalog->meter && ps_catalog_open_source(catalog) < 0))
		return -1;
	if (options->command)
		return open_command(session);
	return options->binary ? open_binary(session) : open_process(session);
}

struct ps_session *ps_session_open(const struct ps_session_options *options)
{
	struct ps_session *session = ps_alloc(1, sizeof(*session));

	*session = (struct ps_session){.options = *options,
				       .whereabouts = {-1, -1},
				       .epoll = -1,
				       .signals = -1,
				       .started = time(NULL)};
	if (prepare(session) == 0)
		return session;
	ps_session_close(session);
	return NULL;
}

static void await_events(struct ps_session *session, int milliseconds)
{
	struct ps_launch *launch = &session->launch;
	struct epoll_event events[16];

	epoll_wait(session->epoll, events, PS_COUNT(events), milliseconds);
	ps_family_update(&session->family);
	if (ps_signals_read(session->signals, launch->running ? launch->child.pid : 0))
		session->interrupted = true;
	if (session->options.command)
		ps_launch_serve(launch, &session->family);
}

static bool drain(const struct ps_session *session)
{
	return session->catalog.source && ps_feed_drain(session->catalog.source->feed);
}

static void say_if_waiting(struct ps_session *session, uint64_t now)
{
	bool waiting = now > session->family.started_ns + PATIENCE_NS &&
		       ps_metering_is_waiting(&session->family);

	if (waiting && !session->waiting)
		ps_say("waiting for process %d to make a call, which starts its meter",
		       (int)session->options.pid);
	else if (session->waiting && session->family.joined)
		ps_say("the meter has started");
	session->waiting = waiting;
}

static void count(struct ps_session *session, ps_tick_fn *tick, void *context)
{
	const struct ps_session_options *options = &session->options;
	uint64_t end = options->duration_ns ? session->family.started_ns + options->duration_ns
					    : UINT64_MAX;
	uint64_t now, next_sweep = 0, orphaned = 0;
	bool backlog = false;

	while (!session->interrupted && (now = ps_now_ns()) < end && tick(session, context)) {
		uint64_t left_ms = (end - now) / 1000000 + 1;

		await_events(session, backlog ? 0 : left_ms < TICK_MS ? (int)left_ms : TICK_MS);
		backlog = drain(session);
		if (options->pid)
			say_if_waiting(session, now);
		if (options->binary || (now < next_sweep && session->launch.running))
			continue;
		next_sweep = now + TICK_MS * 1000000ULL;
		if (!ps_family_sweep(&session->family))
			return;
		if (!options->command || session->launch.running)
			continue;
		if (!orphaned) {
			orphaned = now;
		} else if (orphaned < now - 1000000000) {
			ps_say("%s has ended; tracing what it left running, until that ends or "
			       "Ctrl-C",
			       options->command[0]);
			orphaned = UINT64_MAX;
		}
	}
}

int ps_session_run(struct ps_session *session, ps_tick_fn *tick, void *context)
{
	struct ps_job *source = session->catalog.source;
	PS_AUTO_FREE pid_t *pids = NULL;
	size_t processes = ps_family_pids(&session->family, &pids);

	if (source && source->start(source, pids, processes) < 0)
		return -1;
	session->catalog.started = true;
	session->family.started_ns = ps_now_ns();
	if (!session->began_ns || !session->catalog.used[PS_VIA_METER])
		session->began_ns = session->family.started_ns;
	if (session->options.command)
		ps_child_release(&session->launch.child);
	else if (session->options.binary)
		ps_say("tracing every process that runs %s; Ctrl-C ends", session->options.binary);
	else
		ps_say("tracing process %d and its descendants; Ctrl-C ends",
		       (int)session->options.pid);
	count(session, tick, context);
	source = session->catalog.source;
	if (source)
		source->stop(source);
	ps_family_update(&session->family);
	ps_metering_stop(&session->family);
	session->stopped_ns = ps_now_ns();
	ps_family_close(&session->family);
	ps_links_release(&session->everywhere);
	while (drain(session))
		continue;
	return 0;
}

void ps_session_describe(const struct ps_session *session, struct ps_recording *recording)
{
	const struct ps_session_options *options = &session->options;
	PS_AUTO_FREE char *process = ps_format("process %d", (int)options->pid);

	recording->kind = options->source.kind;
	recording->started = session->started;
	recording->source = ps_strdup("probes");
	/* A command's arguments may hold secrets, and recordings get passed around. */
	recording->target = ps_escape(options->command	? options->command[0]
				      : options->binary ? options->binary
							: process);
}

void ps_session_read(struct ps_session *session, struct ps_recording *recording)
{
	ps_session_describe(session, recording);
	recording->duration_ns =
		(session->stopped_ns ? session->stopped_ns : ps_now_ns()) - session->began_ns;
	ps_catalog_read(&session->catalog, recording);
	ps_family_losses(&session->family, recording);
}

struct ps_whereabouts ps_session_whereabouts(const struct ps_session *session)
{
	return session->whereabouts;
}

bool ps_session_met_interpreter(const struct ps_session *session)
{
	if (ps_catalog_has_usable(&session->catalog))
		return true;
	ps_say("%s ran no Perl or Ruby that could be traced: put the bin directory of a build "
	       "(`probesmith prefix NAME`) first in its PATH",
	       session->options.command[0]);
	return false;
}

int ps_session_close(struct ps_session *session)
{
	struct ps_launch *launch = &session->launch;

	if (launch->running && !session->family.started_ns) {
		ps_child_abandon(&launch->child);
		launch->running = false;
	}
	ps_family_close(&session->family);
	ps_links_release(&session->everywhere);
	ps_catalog_free(&session->catalog);
	if (launch->running)
		await_events(session, 0);
	if (launch->running && !session->interrupted)
		ps_say("tracing is over; waiting for %s to end", session->options.command[0]);
	while (launch->running)
		await_events(session, -1);
	ps_links_wait();
	ps_closep(&session->whereabouts.directory);
	ps_closep(&session->whereabouts.root);
	ps_closep(&session->epoll);
	ps_closep(&session->signals);

	int status = launch->status;

	free(session);
	return status;
}
