/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_ticket.c - tickets in the environment, as a program starts and as it
 * starts another.
 *
 * Included from meter.c.
 */

#define METER_TEXT(macro) METER_QUOTE(macro)
#define METER_QUOTE(text) #text

/* Whether the text is a ticket for this protocol. */

static int
meter_parse_ticket(const char *text, struct meter_ticket *ticket)
{
    uint64_t fields[7] = { 0 };
    int field = 0;

    for (text += *text == '+'; *text && *text != ':'; text++) {
        const int is_letter = *text >= 'a' && *text <= 'f';

        if (is_letter || (*text >= '0' && *text <= '9'))
            fields[field] = fields[field] << 4
                            | (uint64_t)(*text - (is_letter ? 'a' - 10 : '0'));
        else if (*text != '.' || ++field == 7)
            return 0;
    }
    ticket->flags = (uint32_t)fields[1];
    ticket->nodes = (uint32_t)fields[2];
    ticket->pid = (uint32_t)fields[3];
    ticket->uid = (uint32_t)fields[4];
    ticket->address = fields[5];
    ticket->secret = fields[6];
    return fields[0] == 1 && ticket->flags & METER_READS_2 && ticket->secret;
}

static int
meter_passes_ticket(char *const *variables, uint64_t secret)
{
    const size_t length = sizeof(METER_VARIABLE);
    struct meter_ticket ticket;

    for (; variables && *variables; variables++) {
        if (strncmp(*variables, METER_VARIABLE "=", length) == 0)
            return meter_parse_ticket(*variables + length, &ticket)
                   && ticket.secret == secret;
    }
    return 0;
}

/* The tracer may have no other way to learn of a program that will not join by
 * itself.  This runs after vfork() too, so it joins nothing. */

static void
meter_before_exec(char *const *variables)
{
    const struct meter_ticket ticket = METER_MAILBOX.ticket;
    const int saved_errno = errno;

    if ((!METER_BELL && !meter.job)
        || meter_passes_ticket(variables, ticket.secret))
        return;
    if (meter_has_mail())
        meter_tell(&ticket, METER_EXEC, 0);
    else if (meter.state && meter_lock()) {
        if (meter.pool)
            METER_ADD(meter.pool->execs, 1);
        meter_unlock();
    }
    errno = saved_errno;
}

/* How many seccomp filters this thread has, or -1.  A filter may forbid
 * prctl(), but the dynamic loader has just opened, read and closed files. Linux
 * before 5.9 gives only the line for the mode, and its 2 stands for any number.
 */

static int
meter_count_filters(void)
{
    static const char label[] = "\nSeccomp";
    const int fd = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    int number = 0, lines = 0;
    size_t matched = 0;
    char text[512];
    ssize_t size, i;

    if (fd < 0)
        return -1;
    while ((size = read(fd, text, sizeof(text))) > 0) {
        for (i = 0; i < size; i++) {
            if (text[i] == '\n')
                matched = 1;
            else if (label[matched])
                matched = text[i] == label[matched] ? matched + 1 : 0;
            else if (text[i] == ':') {
                number = 0;
                lines++;
            }
            else if (text[i] >= '0' && text[i] <= '9')
                number = number * 10 + (text[i] - '0');
        }
    }
    close(fd);
    return size < 0 ? -1 : lines > 1 ? number : number != 0;
}

/* All that a meter dares to do under a filter that its tracer has not. */

static void
meter_knock(const struct meter_ticket *ticket)
{
    char path[sizeof(METER_KNOCKER) + 20];
    int fd;

    snprintf(path, sizeof(path), METER_KNOCKER, ticket->pid, ticket->pid);
    fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
}

/* Puts a ticket from the environment in the mailbox, if it is safe to act on.
 * Where the tracer could tell better, the mailbox is left for it to ring. */

static void
meter_post(const struct meter_ticket *ticket)
{
    const int filters =
        ticket->flags & METER_SANDBOX_2 ? 0 : meter_count_filters();

    if (filters > (int)(ticket->flags >> METER_FILTERS_SHIFT)) {
        METER_MAILBOX.ticket = *ticket;
        meter_answer(ticket->secret, EPERM);
        meter_knock(ticket);
    }
    else if (filters < 0)
        return;
    else if (ticket->uid != 0 && ticket->uid != geteuid())
        meter_tell(ticket, METER_REFUSED, EACCES);
    else
        METER_MAILBOX.ticket = *ticket;
}

/* The environment can come from another user, by way of a setuid program. */

__attribute__((constructor)) static void
meter_start(void)
{
    const char *const text = getenv(METER_VARIABLE);
    const int saved_errno = errno;
    struct meter_ticket ticket;

    /* clang-format off */
    __asm__(".pushsection " METER_NOTE_SECTION ", \"a\", \"note\"\n"
            ".balign 4\n"
            ".4byte 11, 48, " METER_TEXT(METER_VERSION) "\n"
            ".asciz \"" METER_NOTE_OWNER "\"\n"
            ".balign 4\n"
            "1:\n"
            ".irp place, " METER_TEXT(METER_MAILBOX) ", " METER_BELLS_TEXT "\n"
            ".8byte \\place - 1b\n"
            ".endr\n"
            ".8byte " METER_TEXT(METER_JOBS) "\n"
            ".popsection");
    /* clang-format on */

    if (text && !meter_has_mail() && !getauxval(AT_SECURE)
        && meter_parse_ticket(text, &ticket)
        && ticket.flags & METER_ANY_JOB & METER_JOBS) {
        const char *const colon = strchr(text, ':');

        if (colon)
            strncpy(METER_MAILBOX.wishes, colon + 1, METER_WISHES_SIZE - 1);
        meter_post(&ticket);
    }
    meter_read_mail(METER_STARTED);
    errno = saved_errno;
}
