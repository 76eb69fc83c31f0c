#include "source/meter/meter.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "source/meter/clock.h"
#include "source/meter/image.h"
#include "source/meter/lease.h"
#include "target/process.h"

#define BUDGET_FOR_A_NODE 512
#define NS_TO_CHECK_AN_IMAGE 20000 /* keeps checking for ends to a small share of the time */

struct image {
	pid_t pid;
	int fd;
	struct ps_lease *lease;
	struct image *next;
};

struct ps_meter {
	struct ps_meter_options options;
	struct meter_ticket ticket;
	char *variable;
	struct ps_clock clock;
	struct ps_listener *listener;
	struct image *images;
	uint64_t next_check_ns;
	struct ps_recording ended; /* the sum of the images that are gone */
	struct ps_merger merger;
	ps_meter_news_fn *visit;
	void *context;
};

static struct meter_ticket make_ticket(const struct ps_meter *meter)
{
	const struct ps_meter_options *options = &meter->options;
	struct ps_process_status own;
	struct meter_ticket ticket = {
		.flags = options->kind == PS_KIND_CACHE ? METER_CACHE : METER_CALLS,
		.nodes = options->table_size,
		.pid = (uint32_t)getpid(),
		.uid = geteuid(),
		.address = ps_random(),
		.secret = ps_random() | 1,
	};

	if (options->kind == PS_KIND_CALLS && options->timed)
		ticket.flags |= METER_TIMED | (meter->clock.is_tsc ? METER_TSC : 0);
	/* A filter that is on this process too is a container's. */
	if (options->any_sandbox || (ps_process_status(0, &own) && own.seccomp_filters))
		ticket.flags |= METER_SANDBOX;
	return ticket;
}

struct ps_meter *ps_meter_open(const struct ps_meter_options *options, int epoll)
{
	struct ps_meter *meter = ps_alloc(1, sizeof(*meter));
	const struct meter_ticket *ticket = &meter->ticket;

	meter->options = *options;
	meter->clock = ps_clock_new();
	meter->ticket = make_ticket(meter);
	meter->variable =
		ps_format("%x.%x.%x.%x.%x.%" PRIx64 ".%" PRIx64, METER_VERSION, ticket->flags,
			  ticket->nodes, ticket->pid, ticket->uid, ticket->address, ticket->secret);
	meter->merger = ps_merger_new(&meter->ended, ps_meter_budget(meter));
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
	struct ps_process_status status;

	return variable && strcmp(variable, meter->variable) == 0 &&
	       ps_process_namespace(pid, "user") == ps_process_namespace(0, "user") &&
	       ps_process_status(pid, &status) && !status.has_mixed_ids &&
	       (meter->ticket.flags & METER_SANDBOX || !status.seccomp_filters) &&
	       ps_listener_reach(meter->listener, pid);
}

enum ps_ring ps_meter_ring(struct ps_meter *meter, const struct ps_mailbox *mailbox, pid_t pid,
			   int *error)
{
	return ps_mailbox_ring(mailbox, pid, meter->ticket, meter->listener,
			       meter->options.any_sandbox, error);
}

/* Its first page is about to be mapped, which must not be able to fault. */
static bool is_sound(const struct ps_meter *meter, int memory)
{
	int seals = fcntl(memory, F_GET_SEALS);
	struct statfs system;
	struct stat status;

	return seals >= 0 && seals & F_SEAL_SHRINK && fstatfs(memory, &system) == 0 &&
	       system.f_type == TMPFS_MAGIC && fstat(memory, &status) == 0 &&
	       (uint64_t)status.st_size == METER_SIZE(meter->ticket.nodes);
}

/*
 * Locks the meter's own description of the file, and opens another. That lock goes with the last
 * mapping, be it at an exit, an exec or a crash, and in whatever namespace.
 */
static int reopen(int memory)
{
	PS_AUTO_FREE char *name = ps_format("fd/%d", memory);

	return flock(memory, LOCK_EX | LOCK_NB) < 0 ? -1 : ps_process_open(0, name, O_RDWR);
}

static void take_letter(const struct ps_letter *letter, void *context)
{
	struct ps_meter *meter = context;
	PS_AUTO_CLOSE int memory = letter->memory;
	bool wanted = meter->visit(letter->pid, letter->occasion, meter->context);

	if (letter->occasion == METER_EXEC)
		return;

	bool sound = is_sound(meter, memory);
	int fd = wanted && sound ? reopen(memory) : -1;
	struct ps_lease *lease = fd < 0 ? NULL : ps_lease_take(fd);

	if (!lease) {
		if (sound)
			ps_lease_refuse(memory);
		ps_closep(&fd);
		ps_recording_lose(&meter->ended, "untraced_processes", wanted);
		return;
	}

	struct image *image = ps_alloc(1, sizeof(*image));

	*image = (struct image){letter->pid, fd, lease, meter->images};
	meter->images = image;
}

static struct ps_image_reading reading_now(const struct ps_meter *meter)
{
	return (struct ps_image_reading){
		.flags = meter->ticket.flags,
		.nodes = meter->ticket.nodes,
		.end = ps_clock_now(&meter->clock),
		.ns_per_tick = ps_clock_ns_per_tick(&meter->clock),
		.totals_only = meter->options.totals_only,
	};
}

static void retire(struct ps_meter *meter, struct image **link,
		   const struct ps_image_reading *reading)
{
	struct image *image = *link;

	*link = image->next;
	ps_lease_end(image->lease);
	if (reading)
		ps_image_read(image->fd, reading, &meter->merger);
	close(image->fd);
	free(image);
}

static void read_letters(struct ps_meter *meter, ps_meter_news_fn *visit, void *context)
{
	meter->visit = visit;
	meter->context = context;
	ps_listener_read(meter->listener, take_letter, meter);
}

/* A child keeps its parent's memory until it has sent its own, so letters are read again. */
void ps_meter_update(struct ps_meter *meter, ps_meter_news_fn *visit, void *context)
{
	uint64_t now = ps_now_ns();
	bool retired = false;

	if (!meter->listener)
		return;
	read_letters(meter, visit, context);
	if (now < meter->next_check_ns)
		return;

	struct ps_image_reading reading = reading_now(meter);

	meter->next_check_ns = now;
	for (struct image **link = &meter->images; *link;) {
		if (flock((*link)->fd, LOCK_SH | LOCK_NB) == 0) {
			retire(meter, link, &reading);
			retired = true;
		} else {
			link = &(*link)->next;
			meter->next_check_ns += NS_TO_CHECK_AN_IMAGE;
		}
	}
	if (retired)
		read_letters(meter, visit, context);
}

bool ps_meter_is_counting(const struct ps_meter *meter, pid_t pid)
{
	for (const struct image *image = meter->images; image; image = image->next)
		if (!pid || image->pid == pid)
			return true;
	return false;
}

/* All stop before any is read, so that they share one window. The socket goes last, since another
 * tracer takes that for the sign that they are free. */
void ps_meter_stop(struct ps_meter *meter, ps_meter_news_fn *visit, void *context)
{
	if (!meter->listener)
		return;
	read_letters(meter, visit, context);
	for (int round = 0; round < 2; round++) {
		struct ps_image_reading reading = reading_now(meter);

		for (struct image *image = meter->images; image; image = image->next) {
			ps_lease_end(image->lease);
			image->lease = NULL;
		}
		while (meter->images)
			retire(meter, &meter->images, &reading);
		ps_listener_shut(meter->listener);
		if (round == 0)
			read_letters(meter, visit, context);
	}
	ps_listener_close(meter->listener);
	meter->listener = NULL;
}

void ps_meter_read(const struct ps_meter *meter, struct ps_merger *merger)
{
	struct ps_image_reading reading = reading_now(meter);

	ps_merge_recording(merger, &meter->ended);
	for (const struct image *image = meter->images; image; image = image->next)
		ps_image_read(image->fd, &reading, merger);
}

void ps_meter_close(struct ps_meter *meter)
{
	if (!meter)
		return;
	while (meter->images)
		retire(meter, &meter->images, NULL);
	ps_listener_close(meter->listener);
	ps_merger_free(&meter->merger);
	ps_recording_free(&meter->ended);
	free(meter->variable);
	free(meter);
}
