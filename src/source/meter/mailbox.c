#include "util/util.h"
#include "source/meter/mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "target/process.h"

#define OVERFLOW_UID 65534

static bool read_note(const struct ps_elf *file, struct meter_note *note)
{
	GElf_Shdr section_header;
	Elf_Scn *section = ps_elf_section(file, METER_NOTE_SECTION, &section_header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Nhdr header;
	size_t name, description;

	if (!data || !data->d_buf || !gelf_getnote(data, 0, &header, &name, &description) ||
	    header.n_type != METER_VERSION || header.n_descsz != sizeof(*note))
		return false;
	memcpy(note, (const char *)data->d_buf + description, sizeof(*note));
	return true;
}

bool ps_mailbox_find(const struct ps_elf *file, struct ps_mailbox *mailbox)
{
	struct meter_note note;

	mailbox->file = file;
	return read_note(file, &note) && ps_elf_offset(file, note.mailbox, PF_W, &mailbox->box) &&
	       ps_elf_offset(file, note.bell, PF_W, &mailbox->bell) &&
	       ps_elf_offset(file, note.call_bell, PF_W, &mailbox->call_bell);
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
	struct ps_process_status theirs, ours;

	return ps_process_status(pid, &theirs) && ps_process_status(0, &ours) &&
	       theirs.seccomp_filters > ours.seccomp_filters;
}

static bool put(int memory, const void *bytes, size_t size, uint64_t address)
{
	return pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

/* The secret goes last, since a meter takes a new one for a whole ticket. */
static bool deliver(int memory, const struct meter_ticket *ticket, const uint64_t *addresses)
{
	const size_t rest = offsetof(struct meter_ticket, secret);

	return put(memory, ticket, rest, addresses[0]) &&
	       put(memory, &ticket->secret, sizeof(ticket->secret), addresses[0] + rest) &&
	       (!(ticket->flags & METER_CALLS) || put(memory, "\1", 1, addresses[2])) &&
	       put(memory, "\1", 1, addresses[1]);
}

/* The descriptor comes before the addresses: after an exec it leads nowhere, and not to the new
 * program. Its lock keeps two tracers from writing at once. */
enum ps_ring ps_mailbox_ring(const struct ps_mailbox *mailbox, pid_t pid,
			     struct meter_ticket ticket, struct ps_listener *listener,
			     bool any_sandbox, int *error)
{
	PS_AUTO_CLOSE int memory = ps_process_open(pid, "mem", O_RDWR);
	uint64_t addresses[] = {mailbox->box, mailbox->bell, mailbox->call_bell};
	struct meter_mailbox found;

	if (memory < 0)
		return errno == EACCES || errno == EPERM ? PS_RING_DENIED : PS_RING_UNMAPPED;
	if (flock(memory, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return PS_RING_BUSY;
	if (!ps_process_locate(pid, mailbox->file, addresses, PS_COUNT(addresses)) ||
	    pread(memory, &found, sizeof(found), (off_t)addresses[0]) != sizeof(found))
		return PS_RING_UNMAPPED;

	bool refused = found.answered == found.ticket.secret && found.error;

	*error = (int)found.error;
	if (found.ticket.secret == ticket.secret)
		return refused ? PS_RING_REFUSED : PS_RING_HAS_TICKET;
	if (found.ticket.secret && !refused && ps_listener_exists(pid, found.ticket.address))
		return PS_RING_BUSY;
	if (!any_sandbox && ps_has_own_sandbox(pid))
		return PS_RING_SANDBOXED;
	if (!ps_listener_reach(listener, pid))
		return PS_RING_UNREACHABLE;
	ticket.uid = uid_there(pid);
	return deliver(memory, &ticket, addresses) ? PS_RING_RUNG : PS_RING_UNMAPPED;
}

char *ps_ring_sentence(enum ps_ring result, pid_t pid, int error)
{
	switch (result) {
	case PS_RING_DENIED:
		return ps_format(
			"process %d may not be ptraced by this user, which the meter needs: "
			"run this command as root, or start the process with `-- COMMAND`; "
			"if it is your own, see `sysctl kernel.yama.ptrace_scope`",
			(int)pid);
	case PS_RING_BUSY:
		return ps_format(
			"the meter of process %d is in use by another probesmith: end that "
			"one, or as root use --via probes",
			(int)pid);
	case PS_RING_SANDBOXED:
		return ps_format(
			"process %d has a seccomp filter, which might kill it for the meter's "
			"system calls: if it allows those in meter-protocol.md, use --via meter",
			(int)pid);
	case PS_RING_UNREACHABLE:
		return ps_format(
			"process %d is in a network namespace that this user may not enter, "
			"so its meter cannot answer: run this command as root",
			(int)pid);
	default:
		return ps_format(
			"the meter of process %d could not start (%s): check its limits on "
			"files and memory, or as root use --via probes",
			(int)pid, strerror(error));
	}
}
