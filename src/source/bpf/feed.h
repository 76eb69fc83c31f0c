/* The reader's side of programs/probe.bpf.h: the sites, the ring, the strings, and what was
 * dropped. */
#pragma once

#include "model/merge.h"
#include "source/bpf/programs/shared.h"
#include "source/bpf/uprobe.h"
#include "target/interpreter.h"

typedef void ps_flow_record_fn(const struct ps_flow_record *record, void *context);

struct ps_feed *ps_feed_new(struct ps_control *control, const struct bpf_map *ring,
			    ps_flow_record_fn *on_flow, void *context);
void ps_feed_free(struct ps_feed *feed);

/* Becomes readable when the ring is filling up. It must be drained now and then in any case. */
int ps_feed_fd(const struct ps_feed *feed);

/* Takes a batch from the ring. Returns whether there is more. */
bool ps_feed_drain(struct ps_feed *feed);

/* Adds the sites of a probe to the plan, if it has any. */
int ps_feed_plan(struct ps_feed *feed, const struct ps_interpreter *interpreter, const char *probe,
		 uint32_t role, struct ps_plan *plan);

/* The escaped string of an id. It lasts until the next drain. */
const char *ps_feed_text(struct ps_feed *feed, uint64_t id);

/* The id of a string that no probe has passed yet. */
uint64_t ps_feed_intern(struct ps_feed *feed, const char *text);

/* Fills in a function's names, which last as long. */
void ps_feed_name(struct ps_feed *feed, const struct ps_name *name, struct ps_function *function);

void ps_feed_losses(const struct ps_feed *feed, struct ps_recording *recording);

/* Visits every entry of a hash table of the kernel's. */
typedef void ps_entry_fn(const void *key, const void *value, void *context);
void ps_table_each(const struct bpf_map *table, ps_entry_fn *visit, void *context,
		   struct ps_recording *recording);
