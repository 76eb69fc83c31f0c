/*
 * meter_socket.c - tickets, and messages to the tracer that issued them.
 *
 * Included from meter.c.  No descriptor outlives the function that opens it,
 * and nothing waits for the tracer.  These functions are async-signal-safe, and
 * return 0 or an errno.
 */

static int
meter_parse_ticket(const char *text, struct meter_ticket *ticket)
{
    uint64_t fields[7] = { 0 };
    int field = 0;

    for (; *text; text++) {
        const int is_letter = *text >= 'a' && *text <= 'f';

        if (is_letter || (*text >= '0' && *text <= '9'))
            fields[field] = fields[field] << 4
                            | (uint64_t)(*text - (is_letter ? 'a' - 10 : '0'));
        else if (*text != '.' || ++field == 7)
            return EINVAL;
    }
    ticket->flags = (uint32_t)fields[1];
    ticket->nodes = (uint32_t)fields[2];
    ticket->pid = (uint32_t)fields[3];
    ticket->uid = (uint32_t)fields[4];
    ticket->address = fields[5];
    ticket->secret = fields[6];
    return fields[0] == METER_VERSION && ticket->secret ? 0 : EINVAL;
}

static int
meter_find_ticket(char *const *variables, struct meter_ticket *ticket)
{
    const size_t length = sizeof(METER_VARIABLE);

    for (; variables && *variables; variables++) {
        if (strncmp(*variables, METER_VARIABLE "=", length) == 0)
            return meter_parse_ticket(*variables + length, ticket);
    }
    return ENOENT;
}

/* A filter may kill the process for any of the calls that joining makes. */

static int
meter_check_sandbox(const struct meter_ticket *ticket)
{
    return ticket->flags & METER_SANDBOX || prctl(PR_GET_SECCOMP) <= 0 ? 0
                                                                       : EPERM;
}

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

static int
meter_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* Whether the tracer still has its name.  Unlike a connection, this does not
 * fill the queue of one that is stopped. */

static int
meter_tracer_lives(const struct meter_ticket *ticket)
{
    struct sockaddr_un address;
    const socklen_t length = meter_address(ticket, &address);
    const int fd = meter_socket();
    const int lives =
        fd < 0 || bind(fd, (struct sockaddr *)&address, length) != 0;

    if (fd >= 0)
        close(fd);
    return lives;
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

static int
meter_write(int fd, struct meter_message *message, int memory)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control;
    struct msghdr letter;
    struct iovec body;

    memset(&letter, 0, sizeof(letter));
    memset(&control, 0, sizeof(control));
    body.iov_base = message;
    body.iov_len = sizeof(*message);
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

/* MEMORY is a descriptor, or -1.  While a lease is held, its tracer is alive
 * and so is the one that listens. */

static int
meter_send(const struct meter_ticket *ticket, enum meter_occasion occasion,
           int memory, int is_leased)
{
    struct sockaddr_un address;
    const socklen_t length = meter_address(ticket, &address);
    struct meter_message message;
    const int fd = meter_socket();
    int error;

    if (fd < 0)
        return errno;
    message.secret = ticket->secret;
    message.version = METER_VERSION;
    message.occasion = occasion;
    error = connect(fd, (struct sockaddr *)&address, length) ? errno : 0;
    if (!error && !is_leased)
        error = meter_check_peer(fd, ticket);
    if (!error)
        error = meter_write(fd, &message, memory);
    close(fd);
    return error;
}
