#include "util/util.h"
#include "source/meter/mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "source/meter/owner.h"
#include "target/advice.h"
#include "target/process.h"
#include "target/rights.h"
#include "target/thread.h"

#define OVERFLOW_UID 65534

static bool read_note_1(const struct ps_elf *file, struct meter_note *note)
{
	GElf_Shdr section_header;
	Elf_Scn *section = ps_elf_section(file, METER_NOTE_SECTION, &section_header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Nhdr header;
	size_t name, description;

	if (!data || !data->d_buf || !gelf_getnote(data, 0, &header, &name, &description) ||
	    header.n_type != 1 || header.n_descsz != sizeof(*note))
		return false;
	memcpy(note, (const char *)data->d_buf + description, sizeof(*note));
	return true;
}

bool ps_mailbox_find(const struct ps_elf *file, struct ps_mailbox *mailbox)
{
	struct meter_note note;
	uint64_t base = 0;

	*mailbox = (struct ps_mailbox){.file = file};
	if (ps_elf_loaded_note(file, METER_NOTE_OWNER, METER_VERSION, &note, sizeof(note), &base))
		mailbox->version = METER_VERSION;
	else if (read_note_1(file, &note))
		mailbox->version = 1;
	return mailbox->version && ps_elf_offset(file, base + note.mailbox, PF_W, &mailbox->box) &&
	       ps_elf_offset(file, base + note.bell, PF_W, &mailbox->bell) &&
	       ps_elf_offset(file, base + note.call_bell, PF_W, &mailbox->call_bell);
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

/* Fails if the meter has read the ticket meanwhile. */
static bool take_back(int memory, uint64_t box)
{
	struct meter_mailbox found;

	return pread(memory, &found, sizeof(found), (off_t)box) == sizeof(found) &&
	       found.answered != found.ticket.secret &&
	       put(memory, &found.answered, sizeof(found.answered),
		   box + offsetof(struct meter_ticket, secret));
}

/* The descriptor comes before the addresses: after an exec it leads nowhere, and not to the new
 * program. Its lock keeps two tracers from writing at once. */
enum ps_ring ps_mailbox_ring(const struct ps_mailbox *mailbox, pid_t pid,
			     struct meter_ticket ticket, struct ps_listener *listener, int *error)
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
		if (is_ours && !take_back(memory, addresses[0]))
			return PS_RING_HAS_TICKET;
		return PS_RING_SANDBOXED;
	}
	if (is_ours)
		return PS_RING_HAS_TICKET;
	if (!is_in_reach)
		return PS_RING_UNREACHABLE;
	return deliver(memory, &ticket, addresses) ? PS_RING_RUNG : PS_RING_UNMAPPED;
}

static const char *remedy(int error)
{
	switch (error) {
	case ENOMEM:
		return "it is too near its limit on address space or data; raise `ulimit -v` or "
		       "`-d`";
	case ENOLCK:
		return "it locks its memory, and is too near its limit on that; raise `ulimit -l`";
	case EFBIG:
		return "raise its limit on file size, `ulimit -f`";
	case EMFILE:
		return "raise its limit on open files, `ulimit -n`";
	case EACCES:
		return "it belongs to another user, or is in another user namespace; use -p on it";
	case ECONNREFUSED:
		return "it is in another network namespace; use -p on a process there";
	case EAGAIN:
		return "too many processes were waiting for the tracer, which was stopped or slow";
	case EUSERS:
		return "too many forks were alive or waiting to be read; `ulimit -f` lowers that "
		       "number";
	default:
		return "check its limits on files and memory";
	}
}

char *ps_ring_sentence(enum ps_ring result, pid_t pid, int error)
{
	PS_AUTO_FREE char *who = pid ? ps_format("process %d", (int)pid) : ps_strdup("a process");
	PS_AUTO_FREE char *advice = NULL;

	switch (result == PS_RING_REFUSED && error == EPERM ? PS_RING_SANDBOXED : result) {
	case PS_RING_DENIED:
		advice = ps_ptrace_advice(pid);
		return ps_format("%s may not be ptraced by this user, which the meter needs: %s",
				 who, advice);
	case PS_RING_BUSY:
		return ps_format(
			"the meter of %s is in use by another probesmith: end that one, or "
			"as root use --via probes",
			who);
	case PS_RING_SANDBOXED:
		return ps_format(
			"%s has a seccomp filter, which might kill it for the meter's "
			"system calls: if it allows those in meter-protocol.md, use --via meter",
			who);
	case PS_RING_UNREACHABLE:
		advice = ps_capability_advice(PS_CAP_SYS_ADMIN);
		return ps_format(
			"%s is in a network namespace that this user may not enter, so its "
			"meter cannot answer: %s",
			who, advice);
	case PS_RING_OUTDATED:
		return ps_format("%s limits or locks its memory, and has the meter of probesmith "
				 "0.1.0, which reserves too much for that: rebuild its interpreter",
				 who);
	default:
		return ps_format(
			"the meter of %s could not start (%s): %s, or as root use --via probes",
			who, strerror(error == ENOLCK ? ENOMEM : error), remedy(error));
	}
}
