/*
 * meter_node.c - names and nodes in the shared memory.
 *
 * Included from meter.c.  Whatever is written here is whole before a node
 * refers to it, so the tracer can read at any moment, and after a crash.
 */

/* Stands for a name when there is no room for it. */
static const char meter_no_name[1] = { 0 };

#define METER_AT(offset) ((char *)meter.header + (offset))
#define METER_NODES                                                            \
  ((struct meter_node *)(void *)METER_AT(METER_NODES_AT(meter.ticket.nodes)))
#define METER_NAMES METER_AT(METER_NAMES_AT(meter.ticket.nodes))

/* Takes AMOUNT from one of the header's counters.  The tracer could have
 * changed that, so the result is checked.  Returns LIMIT if there is no room.
 */

static uint64_t
meter_take(uint64_t *counter, uint64_t amount, uint64_t limit)
{
    uint64_t at = METER_LOAD(*counter);

    if (at < limit)
        at = METER_ADD(*counter, amount);
    return at < limit && amount <= limit - at ? at : limit;
}

/* Returns something that stands for these, in this lane. */

METER_APART const char *
meter_name(struct meter_lane *lane, uint32_t flags, int32_t line,
           const char *name, const char *package, const char *file)
{
    const uint64_t limit = METER_NAME_BYTES(meter.ticket.nodes);
    struct meter_map *const known = &lane->tables.known;
    uint64_t key = meter_mix(flags, (uint64_t)(uint32_t)line << 32);
    uint64_t size = sizeof(struct meter_name), at;
    struct meter_name head;
    const char *texts[3];
    size_t lengths[3];
    char *start, *to;
    int i;

    texts[0] = name;
    texts[1] = package;
    texts[2] = file;
    for (i = 0; i < 3; i++) {
        lengths[i] = strnlen(texts[i], METER_TEXT_MAX);
        key = meter_mix_bytes(key, texts[i], lengths[i]);
        size += lengths[i] + 1;
    }
    start = (char *)meter_get(known, key);
    if (start)
        return start;
    if (!meter_map_reserve(known)
        || (at = meter_take(&meter.header->name_bytes, size, limit)) == limit)
        return meter_no_name;

    head.flags = flags;
    head.line = line;
    start = METER_NAMES + at;
    memcpy(start, &head, sizeof(head));
    for (to = start + sizeof(head), i = 0; i < 3; to += lengths[i++] + 1)
        memcpy(to, texts[i], lengths[i]);
    meter_put(known, key, start);
    return start;
}

static struct meter_node *
meter_new_node(struct meter_tables *tables, uint32_t parent, uint32_t name)
{
    const uint64_t limit = METER_NODE_SLOTS(meter.ticket.nodes);
    struct meter_node *node = tables->next_node;

    if (!node) {
        const uint64_t at =
            meter_take(&meter.header->nodes, METER_NODE_BATCH, limit);

        if (at == limit)
            return NULL;
        node = METER_NODES + at;
    }
    tables->next_node =
        (node + 1 - METER_NODES) % METER_NODE_BATCH ? node + 1 : NULL;
    node->parent = parent;
    METER_STORE(node->name, name);
    return node;
}

/* Finds a node, or makes it if there are fewer than LIMIT in all lanes. */

static struct meter_node *
meter_node_under(struct meter_lane *lane, uint32_t parent, const char *name,
                 uint64_t limit)
{
    struct meter_map *const known = &lane->tables.known;
    const uint64_t key = meter_mix(meter_mix(0, (uintptr_t)name), parent);
    struct meter_node *node = (struct meter_node *)meter_get(known, key);

    if (node || name == meter_no_name
        || METER_LOAD(meter.state->node_count) >= limit
        || !meter_map_reserve(known))
        return node;
    node =
        meter_new_node(&lane->tables, parent, (uint32_t)(name - METER_NAMES));
    if (node) {
        METER_ADD(meter.state->node_count, 1);
        meter_put(known, key, node);
    }
    return node;
}

/* The node of something that has no callers. */

METER_APART struct meter_node *
meter_tally(struct meter_lane *lane, const char *name)
{
    struct meter_node *const node =
        meter_node_under(lane, METER_ROOT, name, meter.ticket.nodes);

    return node ? node : lane->tables.other;
}

/* The last quarter of the nodes is for functions whose paths found no room. */

static struct meter_node *
meter_callee(struct meter_lane *lane, const struct meter_node *caller,
             const char *name)
{
    const uint32_t nodes = meter.ticket.nodes;
    const uint32_t parent = caller == lane->tables.root
                                ? METER_ROOT
                                : (uint32_t)(caller - METER_NODES);
    struct meter_node *node =
        meter_node_under(lane, parent, name, nodes - nodes / 4);

    if (!node)
        node = meter_node_under(lane, METER_OTHER_CALLERS, name, nodes);
    return node ? node : lane->tables.other;
}
