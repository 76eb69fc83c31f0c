/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_churn.c - the tallies of METER_CHURN.
 *
 * Included by each interpreter, after meter.c.  An event may be counted when it
 * starts and charged when it ends, so that a longjmp loses only its time.
 */

#define METER_SUBJECT_MAX 120 /* bytes */
#define METER_SUBJECTS    64  /* of one kind, at one stack */

/* Puts UTF-8 on one line, and cuts it between characters. */

static size_t
meter_abridge(char *to, const char *text)
{
    size_t used = 0;

    text += strspn(text, " \t");
    while (*text && used < METER_SUBJECT_MAX) {
        const size_t blanks = *text <= ' ' ? strspn(text, " \t\r\n") : 0;

        if (blanks && memchr(text, '\n', blanks)) {
            text += blanks;
            if (used && *text)
                to[used++] = ' ';
        }
        else
            to[used++] = *text++;
    }
    if (*text) {
        while (used && (*text & 0xc0) == 0x80)
            text = &to[--used];
        memcpy(to + used, "...", 3);
        used += 3;
    }
    to[used] = '\0';
    return used;
}

/* One line that makes up subjects must not take the room of other lines. */

static struct meter_tally *
meter_churn_tally(struct meter_lane *lane, const struct meter_node *place,
                  const char *kind, const char *text)
{
    struct meter_map *const known = &lane->tables.known;
    char subject[METER_SUBJECT_MAX + sizeof("...")];
    const size_t length = meter_abridge(subject, text);
    const uint64_t site =
        meter_mix_bytes(meter_mix(2, (uintptr_t)place), kind, strlen(kind));
    const uint64_t key = meter_mix_bytes(meter_mix(site, 1), subject, length);
    struct meter_tally *tally = (struct meter_tally *)meter_get(known, key);
    uint32_t *subjects;

    if (tally)
        return tally;
    subjects = (uint32_t *)meter_get(known, site);
    if (!subjects && METER_LOAD(meter.state->node_count) < meter.ticket.nodes
        && meter_map_reserve(known)
        && (subjects = (uint32_t *)meter_allocate(sizeof(*subjects))))
        meter_put(known, site, subjects);
    if (!subjects || *subjects >= METER_SUBJECTS
        || (*subjects
            && METER_LOAD(meter.state->node_count) >= meter.ticket.nodes / 2))
        return meter_tally_at(lane, place, kind, "", "(other)");

    ++*subjects;
    tally = meter_tally_at(lane, place, kind, "", subject);
    if (tally && meter_map_reserve(known))
        meter_put(known, key, tally);
    return tally;
}

/* Loading a large program has more stacks than the tables hold.  Once this is
 * true, its events go to meter_churn_startup(), to leave room for the rest. */

METER_INLINE int
meter_churn_is_crowded(void)
{
    return METER_LOAD(meter.state->node_count) >= meter.ticket.nodes / 4;
}

/* A frame that tells the tracer that its callees are part of start-up. */

METER_APART struct meter_node *
meter_churn_startup(struct meter_lane *lane, const struct meter_node *caller)
{
    return meter_callee(
        lane, caller,
        meter_name(lane, METER_NO_FUNCTION, 0, "(start-up)", "", ""), 0);
}

/* A number that changes when the lane's tallies go: at a fork, and between two
 * tracers. */

static uintptr_t
meter_churn_era(struct meter_lane *lane)
{
    static uintptr_t last;

    if (!lane->hints[0])
        lane->hints[0] = (const void *)(METER_ADD(last, 1) + 1);
    return (uintptr_t)lane->hints[0];
}

/* Counts an event.  The result, which may be NULL, is for a later charge. */

METER_APART void *
meter_churn_count(struct meter_lane *lane, const struct meter_node *place,
                  const char *kind, const char *subject, uint64_t blocks)
{
    struct meter_tally *const tally =
        meter_churn_tally(lane, place, kind, subject);

    if (tally) {
        METER_COUNT(tally, EVENTS, EVENTS)++;
        METER_COUNT(tally, EVENTS, BLOCKS) += blocks;
    }
    return tally;
}

METER_APART void
meter_churn_charge(const void *owner, void *tally, uintptr_t era, uint64_t ns)
{
    struct meter_lane *lane;

    if (!tally || !meter_wants(METER_CHURN)
        || !(lane = meter_begin(owner, METER_CHURN)))
        return;
    if (era == meter_churn_era(lane))
        METER_COUNT((struct meter_tally *)tally, EVENTS, COST_NS) += ns;
    meter_end(lane);
}
