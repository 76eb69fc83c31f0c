/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_socket.c - messages to the tracer.
 *
 * Included from meter.c.  Nothing waits for the tracer.  These functions are
 * async-signal-safe, and most return 0 or an errno.
 */

static socklen_t
meter_address(const struct meter_ticket *ticket, struct sockaddr_un *address)
{
    char *to = address->sun_path + sizeof(METER_SOCKET_PREFIX);
    int shift;

    memset(address, 0, sizeof(*address));
    address->sun_family = AF_UNIX;
    memcpy(address->sun_path + 1, METER_SOCKET_PREFIX,
           sizeof(METER_SOCKET_PREFIX) - 1);
    for (shift = 60; shift >= 0; shift -= 4)
        *to++ = "0123456789abcdef"[ticket->address >> shift & 15];
    return (socklen_t)(to - (char *)address);
}

/* Anybody can take the name of a tracer that has gone.  One that is outside
 * this pid namespace has no pid here. */

static int
meter_check_peer(int fd, const struct meter_ticket *ticket)
{
    struct {
        uint32_t pid, uid, gid;
    } peer;
    socklen_t length = sizeof(peer);

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0)
        return errno;
    return peer.uid == ticket->uid && (!peer.pid || peer.pid == ticket->pid)
               ? 0
               : EACCES;
}

/* Returns a descriptor, or -1 with errno set. */

static int
meter_connect(const struct meter_ticket *ticket)
{
    struct sockaddr_un address;
    const socklen_t length = meter_address(ticket, &address);
    const int fd =
        socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int error;

    if (fd < 0 || connect(fd, (struct sockaddr *)&address, length) == 0)
        return fd;
    error = errno;
    close(fd);
    errno = error;
    return -1;
}

/* MEMORY is a descriptor, or -1. */

static int
meter_write(int fd, const struct meter_ticket *ticket,
            enum meter_occasion occasion, int error, int memory)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control;
    struct meter_message message;
    struct msghdr letter;
    struct iovec body;

    memset(&letter, 0, sizeof(letter));
    memset(&control, 0, sizeof(control));
    message.secret = ticket->secret;
    message.version = METER_VERSION;
    message.occasion = occasion;
    message.error = (uint64_t)error;
    body.iov_base = &message;
    body.iov_len = sizeof(message);
    letter.msg_iov = &body;
    letter.msg_iovlen = 1;
    if (memory >= 0) {
        letter.msg_control = &control;
        letter.msg_controllen = sizeof(control);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(sizeof(int));
        memcpy(control.bytes + CMSG_LEN(0), &memory, sizeof(int));
    }
    return sendmsg(fd, &letter, MSG_NOSIGNAL) < 0 ? errno : 0;
}

/* A message with no memory gives nothing away, so anybody may have it. */

static void
meter_tell(const struct meter_ticket *ticket, enum meter_occasion occasion,
           int error)
{
    const int fd = meter_connect(ticket);

    if (fd >= 0) {
        meter_write(fd, ticket, occasion, error, -1);
        close(fd);
    }
}
