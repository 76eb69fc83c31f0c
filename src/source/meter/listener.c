#include "util/util.h"
#include "source/meter/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "target/process.h"
#include "util/watch.h"

#define NAME_FORMAT METER_SOCKET_PREFIX "%016" PRIx64
#define SOCKET_TYPE (SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK)

/* Descriptors that wait here count against the user's limit on open files, which is commonly 1,024.
 * Past it, none of that user's processes can pass one. */
#define BACKLOG 256

/* Anybody may connect and say nothing. Past this many, the oldest is dropped. */
#define MAX_SILENT 256

struct ps_listener {
	struct meter_ticket ticket;
	int epoll;
	int knocks; /* -1 if inotify is not to be had */
	struct door {
		int fd;
		ino_t network;
	} * doors;
	size_t door_count;
	int silent[MAX_SILENT];
	size_t silent_count;
};

/* Takes FD over. A meter sees as its peer the process that called listen(). */
static bool add_door(struct ps_listener *listener, int fd, ino_t network)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	int length = snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, NAME_FORMAT,
			      listener->ticket.address);

	if (bind(fd, (struct sockaddr *)&address,
		 (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length)) < 0 ||
	    listen(fd, BACKLOG) < 0) {
		ps_closep(&fd);
		return false;
	}
	*PS_APPEND(listener->doors, listener->door_count) = (struct door){fd, network};
	ps_watch(listener->epoll, fd);
	return true;
}

struct ps_listener *ps_listener_open(const struct meter_ticket *ticket, int epoll)
{
	struct ps_listener *listener = ps_alloc(1, sizeof(*listener));
	int fd = socket(AF_UNIX, SOCKET_TYPE, 0);

	listener->ticket = *ticket;
	listener->epoll = epoll;
	if (fd >= 0 && add_door(listener, fd, ps_process_namespace(0, "net"))) {
		PS_AUTO_FREE char *knocker = ps_format(METER_KNOCKER, ticket->pid, ticket->pid);

		listener->knocks = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
		if (inotify_add_watch(listener->knocks, knocker, IN_OPEN) >= 0)
			ps_watch(epoll, listener->knocks);
		return listener;
	}
	ps_say("the meter cannot listen on a Unix socket (%s): allow that, or use --via probes",
	       strerror(errno));
	free(listener);
	return NULL;
}

void ps_listener_close(struct ps_listener *listener)
{
	if (!listener)
		return;
	for (size_t i = 0; i < listener->door_count; i++)
		close(listener->doors[i].fd);
	for (size_t i = 0; i < listener->silent_count; i++)
		close(listener->silent[i]);
	ps_closep(&listener->knocks);
	free(listener->doors);
	free(listener);
}

struct errand {
	int network, users, result;
};

/* Runs in a child that shares our descriptors, since nothing returns from a user namespace. */
static int make_socket_there(void *context)
{
	const struct errand *errand = context;

	if (setns(errand->network, CLONE_NEWNET) < 0 &&
	    (setns(errand->users, CLONE_NEWUSER) < 0 || setns(errand->network, CLONE_NEWNET) < 0))
		return 1;

	PS_AUTO_CLOSE int fd = socket(AF_UNIX, SOCKET_TYPE, 0);

	return dup3(fd, errand->result, O_CLOEXEC) < 0;
}

bool ps_listener_reach(struct ps_listener *listener, pid_t pid)
{
	ino_t network = ps_process_namespace(pid, "net");

	for (size_t i = 0; i < listener->door_count; i++)
		if (!network || listener->doors[i].network == network)
			return true;

	const size_t stack_size = 65536;
	PS_AUTO_FREE char *stack = ps_alloc(stack_size, 1);
	PS_AUTO_CLOSE int net = ps_process_open(pid, "ns/net", O_RDONLY);
	/* The network's owner, which may be outside the process's own user namespace. */
	PS_AUTO_CLOSE int users = ioctl(net, NS_GET_USERNS);
	struct errand errand = {net, users, fcntl(net, F_DUPFD_CLOEXEC, 0)};
	pid_t child = clone(make_socket_there, stack + stack_size, CLONE_FILES, &errand);
	int status = 1;

	if (child > 0)
		waitpid(child, &status, __WALL);
	if (status == 0)
		return add_door(listener, errand.result, network);
	ps_closep(&errand.result);
	return false;
}

/* Returns false if nothing has been said yet. The kernel closes descriptors that find no room. */
static bool receive(const struct ps_listener *listener, int fd, ps_letter_fn *visit, void *context)
{
	struct meter_message message = {0};
	union {
		struct cmsghdr header;
		char bytes[CMSG_LEN(sizeof(int))];
	} control = {0};
	struct msghdr envelope = {.msg_iov = &(struct iovec){&message, sizeof(message)},
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control.bytes)};
	ssize_t size = recvmsg(fd, &envelope, MSG_CMSG_CLOEXEC);
	struct ucred peer;
	PS_AUTO_CLOSE int memory = -1;

	if (size < 0)
		return errno != EAGAIN;
	if (envelope.msg_controllen && control.header.cmsg_type == SCM_RIGHTS)
		memcpy(&memory, CMSG_DATA(&control.header), sizeof(memory));
	if (size >= (ssize_t)offsetof(struct meter_message, error) &&
	    message.secret == listener->ticket.secret && message.version >= 1 &&
	    message.version <= METER_VERSION &&
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) == 0)
		visit(&(struct ps_letter){peer.pid, message.occasion, message.version,
					  (int)message.error, memory},
		      context);
	return true;
}

static void forget_silent(struct ps_listener *listener, size_t position)
{
	close(listener->silent[position]);
	memmove(&listener->silent[position], &listener->silent[position + 1],
		(--listener->silent_count - position) * sizeof(*listener->silent));
}

/* The queue is emptied first, so that it is known to have been full, and to have turned away
 * whoever came next. */
static void open_door(struct ps_listener *listener, int door, ps_letter_fn *visit, void *context)
{
	int callers[BACKLOG + 1];
	size_t count = 0;

	while (count < PS_COUNT(callers) &&
	       (callers[count] = accept4(door, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0)
		count++;
	if (count == PS_COUNT(callers))
		visit(&(struct ps_letter){.occasion = METER_EXEC, .memory = -1}, context);
	for (size_t i = 0; i < count; i++) {
		if (receive(listener, callers[i], visit, context)) {
			close(callers[i]);
			continue;
		}
		if (listener->silent_count == MAX_SILENT)
			forget_silent(listener, 0);
		listener->silent[listener->silent_count++] = callers[i];
		ps_watch(listener->epoll, callers[i]);
	}
}

void ps_listener_read(struct ps_listener *listener, ps_letter_fn *visit, void *context)
{
	char knocks[16 * sizeof(struct inotify_event)];

	for (size_t i = 0; i < listener->silent_count;)
		if (receive(listener, listener->silent[i], visit, context))
			forget_silent(listener, i);
		else
			i++;
	for (size_t i = 0; i < listener->door_count; i++)
		open_door(listener, listener->doors[i].fd, visit, context);
	if (read(listener->knocks, knocks, sizeof(knocks)) > 0)
		visit(&(struct ps_letter){.occasion = METER_REFUSED, .error = EPERM, .memory = -1},
		      context);
}

void ps_listener_shut(struct ps_listener *listener)
{
	for (size_t i = 0; i < listener->door_count; i++)
		shutdown(listener->doors[i].fd, SHUT_RD);
}

bool ps_listener_exists(pid_t pid, uint64_t address)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/net/unix", (int)pid);
	PS_AUTO_FREE char *name = ps_format(" @" NAME_FORMAT "\n", address);
	PS_AUTO_FCLOSE FILE *sockets = fopen(path, "re");
	PS_AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	while (sockets && getline(&line, &capacity, sockets) > 0)
		if (strstr(line, name))
			return true;
	return false;
}
