#include "session/session.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#include "follow/command.h"
#include "session/account.h"
#include "session/observer.h"
#include "session/signals.h"
#include "util/text.h"
#include "util/watch.h"

#define TICK_MS 50
#define ORPHANS_SAID_AFTER_NS 1000000000

struct ps_session {
	struct ps_session_options options;
	struct ps_source_host host;
	struct ps_catalog catalog;
	struct ps_family family;
	struct ps_roster roster;
	struct ps_observer observer;
	struct ps_account account;
	struct ps_vantages vantages;
	struct ps_signals signals;
	struct ps_child child;
	bool interrupted;
	uint64_t began_ns, stopped_ns;
	int64_t started;
};

static int open_family(struct ps_session *session, pid_t root, bool hold)
{
	struct ps_family *family = &session->family;

	family->root = root;
	family->helper = session->signals.witness.pid;

	int result = ps_family_open(family, session->host.epoll, hold);

	session->host.is_told = family->sideband;
	session->host.sees_all = family->sees_all;
	return result;
}

static int open_binary(struct ps_session *session)
{
	const char *path = session->options.binary;
	struct ps_source *source = session->catalog.sources[0];
	struct ps_interpreter *interpreter = ps_interpreter_open(path);
	PS_AUTO_FREE char *why = NULL;

	if (!interpreter || !ps_catalog_add(&session->catalog, interpreter, path, 0)->usable)
		return -1;
	session->family.file = interpreter->file;
	if (open_family(session, 0, false) < 0)
		return -1;
	ps_family_survey(&session->family);
	if (source->type->attach(source, &(struct ps_subject){interpreter, path, 0},
				 &(struct ps_arrival){PS_FOUND, 0, 0}, &why) == PS_ATTACH_REFUSED)
		return ps_fail("%s", why);
	return 0;
}

static int open_process(struct ps_session *session)
{
	struct ps_family *family = &session->family;
	pid_t pid = session->options.pid;
	struct ps_process_status status;

	session->began_ns = ps_now_ns();
	if (ps_process_status(pid, &status)) {
		if (open_family(session, status.leader, false) < 0)
			return -1;
		ps_family_survey(family);
	}
	for (size_t i = 0; i < family->processes.count; i++)
		if (ps_roster_source(&session->roster, family->processes.rows[i].value))
			return 0;
	/* Whatever is wrong with an interpreter that was found has been said. */
	if (!session->catalog.first)
		ps_interpreter_close(ps_process_interpreter(pid));
	return -1;
}

/*
 * An interpreter finds the meter's ticket in its environment, so holding is for probes, and for a
 * launcher such as `env -i` or unshare, which may come between the two.
 */
static bool must_hold(struct ps_session *session, const char *executable, struct ps_known *known)
{
	struct ps_catalog *catalog = &session->catalog;
	bool launches = false;

	if (!catalog->sources[0]->variable && !catalog->sources[0]->type->needs_holding)
		return false;
	if (session->options.holding != PS_HOLD_IF_NEEDED)
		return session->options.holding == PS_HOLD_ALWAYS;
	if (catalog->sources[known ? ps_catalog_choose(catalog, known, 0, 0) : 0]
		    ->type->needs_holding)
		return true;
	if (known || (geteuid() != 0 && !ps_command_is_launcher(executable)))
		return false;
	for (char *const *word = session->options.command; *word; word++) {
		PS_AUTO_FREE char *program = ps_command_executable(*word);

		if (program && ps_command_is_privileged(program))
			return false;
		launches |= program && ps_is_named_like_interpreter(program);
	}
	return launches;
}

static int open_command(struct ps_session *session)
{
	PS_AUTO_FREE char *executable = ps_command_executable(session->options.command[0]);
	struct ps_known *known =
		executable ? ps_catalog_program(&session->catalog, executable, 0) : NULL;

	if (!executable || (known && !known->usable) ||
	    open_family(session, session->child.pid, must_hold(session, executable, known)) < 0)
		return -1;
	return known ? ps_roster_expect(&session->roster, known) : 0;
}

static int prepare(struct ps_session *session)
{
	const struct ps_session_options *options = &session->options;
	struct ps_catalog *catalog = &session->catalog;
	struct rlimit files;

	if (ps_catalog_open(catalog, options->via, &session->host) < 0 ||
	    (options->command && ps_command_start(&session->child, options->command,
						  catalog->sources[0]->variable) < 0))
		return -1;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
	session->signals = ps_signals_open(options->command);
	if (ps_watch(session->host.epoll, session->signals.fd) < 0)
		return -1;
	if (options->command)
		return open_command(session);
	return options->binary ? open_binary(session) : open_process(session);
}

struct ps_session *ps_session_open(const struct ps_session_options *options)
{
	struct ps_session *session = ps_alloc(1, sizeof(*session));
	enum ps_kind kind = options->source.kind;

	*session = (struct ps_session){
		.options = *options,
		.host = {.epoll = epoll_create1(EPOLL_CLOEXEC),
			 .context = &session->roster,
			 .admit = ps_roster_admit,
			 .give_up = ps_roster_give_up},
		.catalog = {.options = &session->options.source,
			    .announces = !options->quiet && !options->binary &&
					 (kind == PS_KIND_CALLS || kind == PS_KIND_CACHE)},
		.family = {&ps_roster_watcher, &session->roster, .is_command = options->command,
			   .ends = -1},
		.roster = {&session->catalog, &session->family,
			   kind == PS_KIND_CACHE || ps_kinds[kind].has_lines ? &session->vantages
									     : NULL,
			   options->quiet},
		.observer = {&session->roster, .names_threads = kind == PS_KIND_CALLS},
		.account = {&session->roster, &session->observer},
		.signals = {.fd = -1},
		.started = time(NULL),
	};
	if (prepare(session) == 0)
		return session;
	ps_session_close(session);
	return NULL;
}

static void await_events(const struct ps_session *session, int milliseconds)
{
	struct epoll_event events[16];

	epoll_wait(session->host.epoll, events, PS_COUNT(events), milliseconds);
}

static void say_if_orphaned(const struct ps_session *session, uint64_t now, uint64_t *orphaned)
{
	if (!session->options.command || session->family.running)
		return;
	if (!*orphaned) {
		*orphaned = now;
	} else if (*orphaned < now - ORPHANS_SAID_AFTER_NS) {
		ps_say("%s has ended; tracing what it left running, until that ends or Ctrl-C",
		       session->options.command[0]);
		*orphaned = UINT64_MAX;
	}
}

static void count(struct ps_session *session, ps_tick_fn *tick, void *context)
{
	const struct ps_session_options *options = &session->options;
	const struct ps_catalog *catalog = &session->catalog;
	uint64_t end = options->duration_ns ? ps_now_ns() + options->duration_ns : UINT64_MAX;
	uint64_t now, orphaned = 0;
	bool backlog = false, alive = true;

	while (alive && !session->interrupted && (now = ps_now_ns()) < end &&
	       tick(session, context)) {
		uint64_t left_ms = (end - now) / 1000000 + 1;

		await_events(session, backlog ? 0 : left_ms < TICK_MS ? (int)left_ms : TICK_MS);
		alive = ps_family_update(&session->family) || options->binary;
		session->interrupted = ps_signals_read(&session->signals, &session->family);
		backlog = false;
		for (size_t i = 0; i < catalog->source_count; i++) {
			backlog |= catalog->sources[i]->type->poll(catalog->sources[i]);
			alive |= catalog->sources[i]->is_busy;
		}
		alive |= session->family.processes.count > 0;
		ps_observer_look(&session->observer, false);
		say_if_orphaned(session, now, &orphaned);
	}
}

static int start(struct ps_session *session)
{
	const struct ps_catalog *catalog = &session->catalog;
	const struct ps_table *processes = &session->family.processes;
	size_t count = session->options.binary ? 0 : processes->count;
	PS_AUTO_FREE pid_t *pids = ps_alloc(count, sizeof(*pids));

	for (size_t i = 0; i < count; i++)
		pids[i] = (pid_t)processes->rows[i].key;
	for (size_t i = 0; i < catalog->source_count; i++)
		if (catalog->sources[i]->type->start(catalog->sources[i], pids, count) < 0)
			return -1;
	if (!session->began_ns || !catalog->sources[!catalog->used[0]]->type->starts_early)
		session->began_ns = ps_now_ns();
	ps_family_start(&session->family);
	ps_observer_start(&session->observer);
	return 0;
}

/* Under --binary, any process that has the file may have named a source file. */
static void note_all_vantages(struct ps_session *session)
{
	if (session->options.binary && session->roster.vantages)
		ps_vantages_note_all(&session->vantages, session->catalog.first->interpreter->file);
}

int ps_session_run(struct ps_session *session, ps_tick_fn *tick, void *context)
{
	const struct ps_session_options *options = &session->options;
	const struct ps_catalog *catalog = &session->catalog;

	note_all_vantages(session);
	if (start(session) < 0)
		return -1;
	if (options->command)
		ps_child_release(&session->child);
	else if (options->binary)
		ps_say("tracing every process that runs %s; Ctrl-C ends", options->binary);
	else
		ps_say("tracing process %d and its descendants; Ctrl-C ends", (int)options->pid);
	count(session, tick, context);

	ps_family_update(&session->family);
	ps_observer_look(&session->observer, true);
	session->stopped_ns = ps_now_ns();
	for (size_t i = 0; i < catalog->source_count; i++)
		catalog->sources[i]->type->stop(catalog->sources[i]);
	note_all_vantages(session);
	ps_roster_stop(&session->roster);
	ps_family_stop(&session->family);
	if (ps_catalog_has_usable(catalog))
		return 0;
	return ps_fail("%s ran no Perl or Ruby that could be traced: put the bin directory of a "
		       "build (`probesmith prefix NAME`) first in its PATH",
		       options->command[0]);
}

void ps_session_describe(const struct ps_session *session, struct ps_recording *recording)
{
	const struct ps_session_options *options = &session->options;
	PS_AUTO_FREE char *process = ps_format("process %d", (int)options->pid);

	recording->kind = options->source.kind;
	recording->untimed = options->source.untimed;
	recording->started = session->started;
	recording->tags = ps_tags_copy(&options->tags);
	/* A command's arguments may hold secrets, and recordings get passed around. */
	recording->target = ps_escape(options->command	? options->command[0]
				      : options->binary ? options->binary
							: process);
	recording->source = ps_catalog_names(&session->catalog);
}

void ps_session_read(struct ps_session *session, struct ps_recording *recording)
{
	ps_session_describe(session, recording);
	recording->duration_ns =
		(session->stopped_ns ? session->stopped_ns : ps_now_ns()) - session->began_ns;
	ps_account_read(&session->account, recording, session->stopped_ns);
}

void ps_session_cut(struct ps_session *session, struct ps_recording *period)
{
	uint64_t now = session->stopped_ns ? session->stopped_ns : ps_now_ns();

	ps_session_describe(session, period);
	period->duration_ns = now - session->began_ns;
	session->began_ns = now;
	session->started = time(NULL);
	note_all_vantages(session);
	ps_account_cut(&session->account, period);
}

static void await_command(struct ps_session *session)
{
	struct ps_family *family = &session->family;

	ps_family_reap(family);
	if (family->running && !session->interrupted)
		ps_say("tracing is over; waiting for %s to end", session->options.command[0]);
	while (family->running) {
		ps_signals_read(&session->signals, family);
		ps_family_reap(family);
		await_events(session, family->running ? TICK_MS : 0);
	}
	if (WIFSIGNALED(family->status) && !session->options.quiet)
		ps_say_killed(family->root, WTERMSIG(family->status));
}

int ps_session_close(struct ps_session *session)
{
	bool ran = session->family.started;

	if (session->child.pid > 0 && !ran)
		ps_child_abandon(&session->child);
	ps_roster_stop(&session->roster);
	ps_family_stop(&session->family);
	ps_catalog_close(&session->catalog);
	if (ran)
		await_command(session);

	int status = session->family.status;

	ps_signals_close(&session->signals);
	ps_closep(&session->host.epoll);
	ps_account_free(&session->account);
	ps_observer_free(&session->observer);
	ps_vantages_free(&session->vantages);
	ps_index_free(&session->roster.untraced);
	free(session);
	return ps_exit_like(status);
}
