/* What --label says of a whole recording, such as its host or release. */
#pragma once

#include "util/util.h"

#define PS_MAX_TAGS 16

/* In the order of their keys. */
struct ps_tags {
	struct ps_tag {
		char *key, *value;
	} * items;
	size_t count;
};

/* Returns NULL, or why this cannot be a tag. The keys are those that Prometheus allows. */
const char *ps_tags_add(struct ps_tags *tags, const char *key, const char *value);

/* The same, for KEY=VALUE. */
const char *ps_tags_parse(struct ps_tags *tags, const char *text);

/* Or NULL. */
const char *ps_tags_get(const struct ps_tags *tags, const char *key);

bool ps_tags_include(const struct ps_tags *tags, const struct ps_tags *wanted);
void ps_tags_keep_common(struct ps_tags *tags, const struct ps_tags *other);
struct ps_tags ps_tags_copy(const struct ps_tags *tags);
void ps_tags_free(struct ps_tags *tags);
