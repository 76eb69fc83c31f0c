/* What the parts that read one process's meter share. */
#pragma once

#include "model/merge.h"
#include "source/meter/copy.h"
#include "source/meter/reading.h"

/* No process counts this far, and no sum of such counts overflows. */
#define MAX_COUNT (1ULL << 48)

struct image {
	const struct ps_image_reading *reading;
	struct ps_merger *merger;
	struct ps_copy copy;
	uint32_t job;
	struct ps_index paths;	   /* by a node's id */
	struct ps_index running;   /* the ticks that a node is owed, by its address */
	struct ps_index functions; /* by the offset of a name */
	struct ps_index others;	   /* the ids of nodes that stand for all that found no room */
	struct ps_index cut;	   /* the offsets of strings */
};

struct node {
	uint64_t id;
	uint32_t name, parent;
	uint64_t counts[METER_MEANINGS];
};

struct name {
	struct meter_name head;
	char *texts[4]; /* escaped: name, package or class, file, and perhaps a reason */
};

void ps_image_free_name(struct name *name);
bool ps_image_name(struct image *image, uint32_t offset, struct name *name);

/* It borrows the strings of NAME. */
struct ps_function ps_image_describe(const struct image *image, const struct name *name);

/* The position in the recording of the function that has that name, or PS_NOWHERE. */
size_t ps_image_function(struct image *image, uint32_t offset);

/*
 * The path of a node's parent. Fails if that is not known: in memory that is being written, a
 * parent can appear behind the reader's back, and the next reading will have both.
 */
bool ps_image_parent(struct image *image, const struct node *node, size_t *path);

/* For memory and churn: a frame of a stack, and the counts at one. */
void ps_image_add_frame(struct image *image, const struct node *node);
void ps_image_add_tally(struct image *image, const struct node *tally);

/* For spans: one of them or a bucket of one; and then the calls that are open or slow. */
void ps_image_add_span(struct image *image, const struct node *node);
void ps_image_add_calls(struct image *image);
