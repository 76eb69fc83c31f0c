/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_node.c - names and nodes in the shared memory.
 *
 * Included from meter.c.  Whatever is written here is whole before a node
 * refers to it, so the tracer can read at any moment, and after a crash.
 */

/* Stands for a name when there is no room for it. */
static const char meter_no_name[1] = { 0 };

#define METER_NAME_BYTES (METER_SCALE(meter.ticket.nodes) * 128)

/* Threads and fibers inside timed calls. */
#define METER_MOST_CLOCKS (METER_SCALE(meter.ticket.nodes) / 4)

static void
meter_give_meanings(struct meter_block *block, enum meter_kind kind)
{
    int first = METER_MEANS_LINE, end = METER_MEANS_EVENTS, i;

    if (kind == METER_TALLIES) {
        first =
            meter.job == METER_CHURN ? METER_MEANS_EVENTS : METER_MEANS_SAMPLES;
        end = meter.job == METER_CHURN ? METER_MEANS_SAMPLES : METER_MEANINGS;
    }
    else if (meter.job < METER_SPANS) {
        first =
            meter.job == METER_CALLS ? METER_MEANS_ENTRIES : METER_MEANS_HITS;
        end = first + 3;
    }
    for (i = first; i < end; i++)
        block->meanings[i - first] = (uint8_t)i;
}

static char *
meter_new_block(enum meter_kind kind, size_t record_size)
{
    struct meter_block *const block = (struct meter_block *)meter_take_block();

    if (!block)
        return NULL;
    block->first = sizeof(*block);
    block->record_size = (uint16_t)record_size;
    block->address = (uintptr_t)block;
    if (kind == METER_NODES || kind == METER_TALLIES)
        meter_give_meanings(block, kind);
    METER_STORE(block->kind, (uint32_t)kind);
    return (char *)(block + 1);
}

/* A block belongs to one lane, so lanes share no cache line. */

static void *
meter_new_record(struct meter_tables *tables, enum meter_kind kind, size_t size)
{
    char **const next = &tables->next[kind - 1];
    char *record = *next;

    if (-(uintptr_t)record % METER_BLOCK_SIZE < size)
        record = meter_new_block(kind, kind == METER_NAMES ? 0 : size);
    if (record)
        *next = record + size;
    return record;
}

/* Returns something that stands for these, in this lane. */

METER_APART const char *
meter_name(struct meter_lane *lane, uint32_t flags, int32_t line,
           const char *name, const char *package, const char *file)
{
    struct meter_map *const known = &lane->tables.known;
    uint64_t key = meter_mix(flags, (uint64_t)(uint32_t)line << 32);
    uint64_t size = sizeof(struct meter_name);
    struct meter_name head;
    const char *texts[4];
    size_t lengths[4];
    char *start, *to;
    int count = 3, i;

    texts[0] = name;
    texts[1] = package;
    texts[2] = file;
#ifdef METER_REASON_NAMES
    if (flags >> METER_REASON_SHIFT) {
        texts[count++] = METER_REASON_NAMES[flags >> METER_REASON_SHIFT];
        flags |= METER_HAS_REASON;
    }
#endif
    for (i = 0; i < count; i++) {
        lengths[i] = strnlen(texts[i], METER_TEXT_MAX);
        key = meter_mix_bytes(key, texts[i], lengths[i]);
        size += lengths[i] + 1;
    }
    start = (char *)meter_get(known, key);
    if (start)
        return start;
    if (!meter_map_reserve(known)
        || METER_ADD(meter.state->name_bytes, size) + size > METER_NAME_BYTES
        || !(start =
                 (char *)meter_new_record(&lane->tables, METER_NAMES, size)))
        return meter_no_name;

    head.flags = flags;
    head.line = line;
    memcpy(start, &head, sizeof(head));
    for (to = start + sizeof(head), i = 0; i < count; to += lengths[i++] + 1)
        memcpy(to, texts[i], lengths[i]);
    meter_put(known, key, start);
    return start;
}

static struct meter_node *
meter_new_node(struct meter_tables *tables, uint32_t parent, uint32_t name,
               int32_t line)
{
    struct meter_node *const node = (struct meter_node *)meter_new_record(
        tables, METER_NODES, sizeof(*node));

    if (node) {
        node->parent = parent;
        node->counts[0] = (uint32_t)line;
        METER_STORE(node->name, name);
    }
    return node;
}

/* Finds a node, or makes it if there are fewer than LIMIT in all lanes. */

static struct meter_node *
meter_node_under(struct meter_lane *lane, uint32_t parent, const char *name,
                 int32_t line, uint64_t limit)
{
    struct meter_map *const known = &lane->tables.known;
    const uint64_t key = meter_mix(meter_mix(0, (uintptr_t)name),
                                   (uint64_t)(uint32_t)line << 32 | parent);
    struct meter_node *node = (struct meter_node *)meter_get(known, key);

    if (node || name == meter_no_name
        || METER_LOAD(meter.state->node_count) >= limit
        || !meter_map_reserve(known))
        return node;
    node = meter_new_node(&lane->tables, parent, meter_offset(name), line);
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
        meter_node_under(lane, METER_ROOT, name, 0, meter.ticket.nodes);

    return node ? node : lane->tables.other;
}

/* The last quarter of the nodes is for functions whose paths found no room. */

static struct meter_node *
meter_callee(struct meter_lane *lane, const struct meter_node *caller,
             const char *name, int32_t line)
{
    const uint32_t nodes = meter.ticket.nodes;
    const uint32_t parent =
        caller == lane->tables.root || caller == lane->tables.top_level
            ? (uint32_t)METER_ROOT
            : meter_offset(caller);
    struct meter_node *node =
        meter_node_under(lane, parent, name, line, nodes - nodes / 4);

    if (!node)
        node = meter_node_under(lane, METER_OTHER_CALLERS, name, line, nodes);
    return node ? node : lane->tables.other;
}
