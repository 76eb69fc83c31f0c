#include "session/roster.h"

#include <string.h>

#include "follow/command.h"
#include "session/signals.h"

/* A server with many workers would say the same for each. */
#define MAX_REFUSALS_SAID 3
#define MAX_DEATHS_SAID 10

/* The system calls of a loader, at most. */
#define MAX_STEPS 10000

_Static_assert(PS_HELD == PS_NOT_YET, "the family's times go to the sources as they are");

static struct ps_assignment *assignment_of(struct ps_followed *process)
{
	if (!process->owner)
		process->owner = ps_alloc(1, sizeof(struct ps_assignment));
	return process->owner;
}

struct ps_source *ps_roster_source(const struct ps_roster *roster,
				   const struct ps_followed *process)
{
	const struct ps_assignment *assignment = process->owner;

	return assignment && assignment->known && assignment->source < roster->catalog->source_count
		       ? roster->catalog->sources[assignment->source]
		       : NULL;
}

static void note_vantage(const struct ps_roster *roster, pid_t pid)
{
	if (roster->vantages)
		ps_vantages_note(roster->vantages, pid);
}

static void lose(struct ps_roster *roster, pid_t pid)
{
	if (ps_index_find(&roster->untraced, (uint64_t)pid) == PS_NOWHERE)
		ps_index_add(&roster->untraced, (uint64_t)pid, 0);
}

/* The source has turned the process down, so it goes to the next. */
static void pass_over(struct ps_roster *roster, struct ps_followed *process, const char *why)
{
	struct ps_catalog *catalog = roster->catalog;
	struct ps_assignment *assignment = process->owner;

	assignment->source =
		ps_catalog_choose(catalog, assignment->known, assignment->source + 1, process->pid);

	const struct ps_source *next = ps_roster_source(roster, process);

	if (why && roster->refusals++ < MAX_REFUSALS_SAID)
		ps_say("%s%s%s", why, next ? "; falling back on " : "",
		       next ? next->type->title : "");
}

static enum ps_attach attach(struct ps_roster *roster, struct ps_followed *process,
			     const struct ps_arrival *arrival)
{
	struct ps_assignment *assignment = process->owner;
	const struct ps_known *known = assignment->known;
	const struct ps_subject subject = {known->interpreter, known->executable, process->pid};

	/* The source has the file itself, and with that every process. */
	if (roster->family->file)
		return PS_ATTACHED;
	for (struct ps_source *source; (source = ps_roster_source(roster, process));) {
		PS_AUTO_FREE char *why = NULL;
		enum ps_attach result = source->type->attach(source, &subject, arrival, &why);

		assignment->attached[assignment->source] = result != PS_ATTACH_REFUSED;
		if (result == PS_ATTACHED)
			ps_catalog_use(roster->catalog, assignment->source);
		if (result != PS_ATTACH_REFUSED)
			return result;
		pass_over(roster, process, why);
	}
	if (!known->irrelevant)
		lose(roster, process->pid);
	return PS_ATTACH_REFUSED;
}

/* Sources before FROM are not asked. One that has the process from before an exec keeps it. */
static void assign(struct ps_roster *roster, struct ps_followed *process, struct ps_known *known,
		   size_t from)
{
	struct ps_catalog *catalog = roster->catalog;
	struct ps_assignment *assignment = assignment_of(process);

	if (assignment->known == known)
		return;
	if (assignment->former == known)
		from = assignment->source;
	assignment->known = known;
	assignment->source = known->usable ? ps_catalog_choose(catalog, known, from, process->pid)
					   : catalog->source_count;
	process->accounted_for = !known->irrelevant;
	if (!known->usable)
		return;
	note_vantage(roster, process->pid);
	if (!roster->family->started && !roster->warned_of_jit &&
	    ps_jit_in_use(&known->jit, process->pid) == PS_OTHER_JIT) {
		ps_say("the JIT of process %d stands aside for the trace, and a method that is "
		       "running now then stays interpreted until it returns, which can make it "
		       "five times slower; only YJIT in a new build of Ruby 3.3 or later takes it "
		       "back",
		       (int)process->pid);
		roster->warned_of_jit = true;
	}
}

/* Whatever kept a source from the parent keeps it from the child, unless it has that already. */
static void forked(void *context, struct ps_followed *child, const struct ps_followed *parent,
		   uint64_t since_ns)
{
	const struct ps_assignment *inherited = parent->owner;
	struct ps_assignment *assignment = assignment_of(child);

	if (!inherited || !inherited->mapped)
		return;
	assign(context, child, inherited->known, assignment->attached[0] ? 0 : inherited->source);
	assignment->mapped = true;
	assignment->inode = inherited->inode;
	attach(context, child, &(struct ps_arrival){PS_FORKED, since_ns, parent->pid});
}

static void execed(void *context, struct ps_followed *process, bool by_other_thread)
{
	const struct ps_roster *roster = context;
	struct ps_assignment *assignment = assignment_of(process);

	for (size_t i = 0; i < roster->catalog->source_count; i++)
		roster->catalog->sources[i]->type->execed(roster->catalog->sources[i], process->pid,
							  by_other_thread);
	if (assignment->known)
		assignment->former = ps_roster_source(roster, process) ? assignment->known : NULL;
	assignment->known = NULL;
	assignment->mapped = false;
}

static void maps(void *context, struct ps_followed *process, const struct ps_mapping *mapping,
		 uint64_t since_ns)
{
	struct ps_roster *roster = context;
	struct ps_assignment *assignment = assignment_of(process);

	if (assignment->mapped && assignment->inode == mapping->inode)
		return;

	PS_AUTO_FREE char *executable = ps_format("/proc/%d/exe", (int)process->pid);
	struct ps_elf *file = ps_mapping_file(mapping);
	bool out_of_reach = !file && ps_is_named_like_interpreter(mapping->path);
	struct ps_known *known = ps_catalog_file(roster->catalog, file, executable, process->pid);

	if (known) {
		assign(roster, process, known, 0);
		assignment->mapped = process->is_known = true;
		assignment->inode = mapping->inode;
		attach(roster, process,
		       &(struct ps_arrival){since_ns ? PS_LOADED : PS_FOUND, since_ns, 0});
	} else if (out_of_reach && !assignment->known && !assignment->unread) {
		assignment->unread = ps_strdup(mapping->path);
	}
}

static enum ps_resume waits(void *context, struct ps_followed *process, bool after_exec)
{
	struct ps_roster *roster = context;
	struct ps_assignment *assignment = assignment_of(process);
	PS_AUTO_FREE char *executable = ps_format("/proc/%d/exe", (int)process->pid);
	struct ps_known *known =
		after_exec ? ps_catalog_program(roster->catalog, executable, process->pid) : NULL;

	if (after_exec && ps_command_is_privileged(executable))
		ps_say("process %d runs a setuid, setgid or capable program without those "
		       "privileges, since it is held with ptrace: add --no-ptrace",
		       (int)process->pid);
	if (known)
		assign(roster, process, known, 0);
	assignment->steps = after_exec ? 0 : assignment->steps + 1;
	if (!assignment->known || assignment->steps > MAX_STEPS)
		return PS_RESUME;

	enum ps_attach result =
		attach(roster, process, &(struct ps_arrival){PS_AHEAD, PS_NOT_YET, 0});

	if (result == PS_ATTACHED_FOR_GOOD)
		return PS_RELEASE;
	return result == PS_ATTACH_PENDING ? PS_RESUME_STEPPING : PS_RESUME;
}

static void dismiss(struct ps_roster *roster, struct ps_followed *process)
{
	const struct ps_assignment *assignment = assignment_of(process);

	if (assignment->attached[0] || ps_roster_source(roster, process)) {
		note_vantage(roster, process->pid);
	} else if (assignment->unread && !assignment->known) {
		PS_AUTO_FREE char *why =
			ps_format("process %d ran %s, which this user cannot open where it now is: "
				  "restart the process, or trace it as root",
				  (int)process->pid, assignment->unread);

		ps_roster_give_up(roster, NULL, process->pid, why);
	}
	free(assignment->unread);
	free(process->owner);
	process->owner = NULL;
}

static void ended(void *context, struct ps_followed *process)
{
	struct ps_roster *roster = context;
	const struct ps_family *family = roster->family;
	bool is_root = process->pid == family->root;
	bool matters = is_root ? !family->is_command : ps_roster_source(roster, process) != NULL;
	int signal = matters ? ps_followed_fatal_signal(process) : 0;

	roster->deaths += signal != 0;
	if (signal && !roster->quiet && (is_root || roster->deaths <= MAX_DEATHS_SAID))
		ps_say_killed(process->pid, signal);
	dismiss(roster, process);
	for (size_t i = 0; i < roster->catalog->source_count; i++)
		roster->catalog->sources[i]->type->detach(roster->catalog->sources[i],
							  process->pid);
}

const struct ps_family_watcher ps_roster_watcher = {forked, execed, maps, waits, ended};

/* Probes outlive an exec, and must not count beside a meter that then starts by itself. */
bool ps_roster_admit(void *context, struct ps_source *source, pid_t pid)
{
	struct ps_roster *roster = context;
	struct ps_followed *process = ps_family_process(roster->family, pid);
	struct ps_assignment *assignment = assignment_of(process);
	const struct ps_known *known = assignment->known ? assignment->known : assignment->former;
	size_t position = source != roster->catalog->sources[0];

	if (known && known->answers[position].serves && assignment->source > position &&
	    assignment->source < roster->catalog->source_count)
		return false;
	if (!assignment->attached[position])
		note_vantage(roster, pid);
	assignment->attached[position] = process->accounted_for = true;
	ps_catalog_use(roster->catalog, position);
	return true;
}

void ps_roster_give_up(void *context, struct ps_source *source, pid_t pid, const char *why)
{
	struct ps_roster *roster = context;
	struct ps_followed *process = ps_table_get(&roster->family->processes, (uint64_t)pid);
	const struct ps_source *holder = process ? ps_roster_source(roster, process) : NULL;

	if (holder && holder == source) {
		pass_over(roster, process, why);
		attach(roster, process, &(struct ps_arrival){PS_FOUND, 0, 0});
	} else if (!holder) {
		if (why && roster->refusals++ < MAX_REFUSALS_SAID)
			ps_say("%s", why);
		lose(roster, pid);
	}
}

int ps_roster_expect(struct ps_roster *roster, struct ps_known *known)
{
	struct ps_followed *root = ps_family_process(roster->family, roster->family->root);

	assign(roster, root, known, 0);
	if (!ps_roster_source(roster, root)->type->needs_holding)
		return 0;
	return attach(roster, root, &(struct ps_arrival){PS_AHEAD, PS_NOT_YET, 0}) ==
			       PS_ATTACH_REFUSED
		       ? -1
		       : 0;
}

void ps_roster_stop(struct ps_roster *roster)
{
	for (size_t i = 0; i < roster->family->processes.count; i++)
		dismiss(roster, roster->family->processes.rows[i].value);
}
