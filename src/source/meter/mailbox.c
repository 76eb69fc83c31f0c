#include "util/util.h"
#include "source/meter/mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "source/meter/owner.h"
#include "target/process.h"
#include "target/thread.h"

#define OVERFLOW_UID 65534

static bool read_note_1(const struct ps_elf *file, struct meter_note *note)
{
	GElf_Shdr section_header;
	Elf_Scn *section = ps_elf_section(file, METER_NOTE_SECTION, &section_header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Nhdr header;
	size_t name, description, size = offsetof(struct meter_note, memory_bell);

	if (!data || !data->d_buf || !gelf_getnote(data, 0, &header, &name, &description) ||
	    header.n_type != 1 || header.n_descsz != size)
		return false;
	memcpy(note, (const char *)data->d_buf + description, size);
	note->memory_bell = note->churn_bell = note->bell;
	note->jobs = METER_CALLS | METER_CACHE;
	return true;
}

bool ps_mailbox_find(const struct ps_elf *file, struct ps_mailbox *mailbox)
{
	struct meter_note note = {0};
	uint64_t base = 0;

	*mailbox = (struct ps_mailbox){.file = file};
	if (ps_elf_loaded_note(file, METER_NOTE_OWNER, METER_VERSION, &note, sizeof(note), &base))
		mailbox->version = METER_VERSION;
	else if (read_note_1(file, &note))
		mailbox->version = 1;
	mailbox->jobs = (uint32_t)note.jobs;
	return mailbox->version && ps_elf_offset(file, base + note.mailbox, PF_W, &mailbox->box) &&
	       ps_elf_offset(file, base + note.bell, PF_W, &mailbox->bell) &&
	       ps_elf_offset(file, base + note.call_bell, PF_W, &mailbox->call_bell) &&
	       ps_elf_offset(file, base + note.memory_bell, PF_W, &mailbox->memory_bell) &&
	       ps_elf_offset(file, base + note.churn_bell, PF_W, &mailbox->churn_bell);
}

/* Our own uid, as that process's user namespace has it. */
static uint32_t uid_there(pid_t pid)
{
	if (ps_process_namespace(pid, "user") == ps_process_namespace(0, "user"))
		return geteuid();

	PS_AUTO_FREE char *path = ps_format("/proc/%d/uid_map", (int)pid);
	PS_AUTO_FCLOSE FILE *map = fopen(path, "re");
	char line[128];

	while (map && fgets(line, sizeof(line), map)) {
		char *at;
		uint64_t inside = strtoull(line, &at, 10), outside = strtoull(at, &at, 10);

		if (geteuid() - outside < strtoull(at, NULL, 10))
			return (uint32_t)(inside + geteuid() - outside);
	}
	return OVERFLOW_UID;
}

bool ps_has_own_sandbox(pid_t pid)
{
	PS_AUTO_FREE pid_t *threads = NULL;
	size_t count = ps_list_threads(pid, &threads);
	struct ps_process_status theirs, ours;

	ps_process_status(0, &ours);
	while (count--)
		if (ps_process_status(threads[count], &theirs) &&
		    theirs.seccomp_filters > ours.seccomp_filters)
			return true;
	return false;
}

/* A limit that is "unlimited" both ways has no number on its line. */
bool ps_is_short_of_memory(pid_t pid)
{
	return ps_proc_number(pid, "limits", "Max address space") ||
	       ps_proc_number(pid, "limits", "Max data size") ||
	       ps_proc_number(pid, "status", "VmLck:");
}

/* The target's cores see these writes in their order. */
static bool put(int memory, const void *bytes, size_t size, uint64_t address)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	return pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

/* The secret goes last, since a meter takes a new one for a whole ticket. */
static bool deliver(int memory, const struct meter_ticket *ticket, const char *wishes,
		    const uint64_t *addresses)
{
	const size_t rest = offsetof(struct meter_ticket, secret);

	return (!*wishes || put(memory, wishes, strlen(wishes) + 1,
				addresses[0] + offsetof(struct meter_mailbox, wishes))) &&
	       put(memory, ticket, rest, addresses[0]) &&
	       put(memory, &ticket->secret, sizeof(ticket->secret), addresses[0] + rest) &&
	       (!(ticket->flags & (METER_CALLS | METER_SPANS)) ||
		put(memory, "\1", 1, addresses[2])) &&
	       (!(ticket->flags & METER_MEMORY) || put(memory, "\1", 1, addresses[3])) &&
	       (!(ticket->flags & METER_CHURN) || put(memory, "\1", 1, addresses[4])) &&
	       put(memory, "\1", 1, addresses[1]);
}

/* A mailbox in a process: the descriptor of its memory, and the addresses of the box and bells. */
struct access {
	int memory;
	uint64_t addresses[5];
	struct meter_mailbox found;
};

static void close_access(struct access *access)
{
	ps_closep(&access->memory);
}

static bool look(struct access *access)
{
	const ssize_t size = offsetof(struct meter_mailbox, wishes);

	return pread(access->memory, &access->found, size, (off_t)access->addresses[0]) == size;
}

/* The descriptor comes before the addresses: after an exec it leads nowhere, and not to the new
 * program. Its lock keeps two tracers from writing at once. Success is PS_RING_RUNG. */
static enum ps_ring open_access(struct access *access, const struct ps_mailbox *mailbox, pid_t pid)
{
	*access = (struct access){.memory = ps_process_open(pid, "mem", O_RDWR),
				  .addresses = {mailbox->box, mailbox->bell, mailbox->call_bell,
						mailbox->memory_bell, mailbox->churn_bell}};
	if (access->memory < 0)
		return errno == EACCES || errno == EPERM ? PS_RING_DENIED : PS_RING_UNMAPPED;
	if (flock(access->memory, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return PS_RING_BUSY;
	return ps_process_locate(pid, mailbox->file, access->addresses,
				 PS_COUNT(access->addresses)) &&
			       look(access)
		       ? PS_RING_RUNG
		       : PS_RING_UNMAPPED;
}

/* Fails if the meter has read the ticket meanwhile. */
static bool take_back(struct access *access, uint64_t secret)
{
	const struct meter_mailbox *found = &access->found;

	return look(access) && found->ticket.secret == secret && found->answered != secret &&
	       put(access->memory, &found->answered, sizeof(found->answered),
		   access->addresses[0] + offsetof(struct meter_ticket, secret));
}

void ps_mailbox_withdraw(const struct ps_mailbox *mailbox, pid_t pid, uint64_t secret)
{
	PS_CLEANUP(close_access) struct access access;

	if (open_access(&access, mailbox, pid) == PS_RING_RUNG)
		take_back(&access, secret);
}

void ps_mailbox_nudge(const struct ps_mailbox *mailbox, pid_t pid)
{
	PS_CLEANUP(close_access) struct access access;

	if (open_access(&access, mailbox, pid) == PS_RING_RUNG)
		put(access.memory, "\1", 1, access.addresses[1]);
}

enum ps_ring ps_mailbox_ring(const struct ps_mailbox *mailbox, pid_t pid,
			     struct meter_ticket ticket, const char *wishes,
			     struct ps_listener *listener, int *error)
{
	PS_CLEANUP(close_access) struct access access;
	enum ps_ring result = open_access(&access, mailbox, pid);
	const struct meter_mailbox found = access.found;

	if (result != PS_RING_RUNG)
		return result;

	bool is_answered = found.answered == found.ticket.secret;
	bool is_ours = found.ticket.secret == ticket.secret;

	*error = (int)found.error;
	if (is_ours && is_answered)
		return found.error ? PS_RING_REFUSED : PS_RING_ANSWERED;
	if (!is_ours && found.ticket.secret && !(is_answered && found.error) &&
	    ps_listener_exists(pid, found.ticket.address))
		return PS_RING_BUSY;
	if (!is_ours && mailbox->version == 1 && ps_is_short_of_memory(pid))
		return PS_RING_OUTDATED;

	bool is_in_reach = ps_listener_reach(listener, pid);

	ticket.uid = uid_there(pid);
	if (!(ticket.flags & METER_SANDBOX_2) && ps_has_own_sandbox(pid)) {
		if (is_ours && !take_back(&access, ticket.secret))
			return PS_RING_HAS_TICKET;
		return PS_RING_SANDBOXED;
	}
	if (is_ours)
		return PS_RING_HAS_TICKET;
	if (!is_in_reach)
		return PS_RING_UNREACHABLE;
	return deliver(access.memory, &ticket, wishes, access.addresses) ? PS_RING_RUNG
									 : PS_RING_UNMAPPED;
}
