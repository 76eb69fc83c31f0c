#include "model/tags.h"

#include <string.h>

#include "util/text.h"

#define KEY_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define MAX_LENGTH 256

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct ps_tag *)left)->key, ((const struct ps_tag *)right)->key);
}

const char *ps_tags_add(struct ps_tags *tags, const char *key, const char *value)
{
	PS_AUTO_FREE char *escaped = ps_escape(value);

	if (!strspn(key, KEY_START) || key[strspn(key, KEY_START "0123456789")] ||
	    ps_starts_with(key, "__"))
		return "a key has letters, digits and _, and starts with no digit nor with __";
	if (!*value || strlen(key) > MAX_LENGTH || strlen(escaped) > MAX_LENGTH)
		return "a key and a value have from 1 to 256 bytes";
	if (ps_tags_get(tags, key))
		return "that key has a value already";
	if (tags->count == PS_MAX_TAGS)
		return "a recording has at most 16 labels";
	*PS_APPEND(tags->items, tags->count) = (struct ps_tag){ps_strdup(key), ps_strdup(escaped)};
	ps_sort(tags->items, tags->count, sizeof(*tags->items), by_key);
	return NULL;
}

const char *ps_tags_parse(struct ps_tags *tags, const char *text)
{
	PS_AUTO_FREE char *key = ps_strdup(text);
	char *sign = strchr(key, '=');

	if (!sign)
		return "it takes KEY=VALUE";
	*sign = '\0';
	return ps_tags_add(tags, key, sign + 1);
}

const char *ps_tags_get(const struct ps_tags *tags, const char *key)
{
	for (size_t i = 0; i < tags->count; i++)
		if (strcmp(tags->items[i].key, key) == 0)
			return tags->items[i].value;
	return NULL;
}

static bool has(const struct ps_tags *tags, const struct ps_tag *tag)
{
	const char *value = ps_tags_get(tags, tag->key);

	return value && strcmp(value, tag->value) == 0;
}

bool ps_tags_include(const struct ps_tags *tags, const struct ps_tags *wanted)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (!has(tags, &wanted->items[i]))
			return false;
	return true;
}

void ps_tags_keep_common(struct ps_tags *tags, const struct ps_tags *other)
{
	struct ps_tags common = {0};

	for (size_t i = 0; i < tags->count; i++)
		if (has(other, &tags->items[i]))
			ps_tags_add(&common, tags->items[i].key, tags->items[i].value);
	ps_tags_free(tags);
	*tags = common;
}

struct ps_tags ps_tags_copy(const struct ps_tags *tags)
{
	struct ps_tags copy = {0};

	for (size_t i = 0; i < tags->count; i++)
		ps_tags_add(&copy, tags->items[i].key, tags->items[i].value);
	return copy;
}

void ps_tags_free(struct ps_tags *tags)
{
	for (size_t i = 0; i < tags->count; i++) {
		free(tags->items[i].key);
		free(tags->items[i].value);
	}
	free(tags->items);
	*tags = (struct ps_tags){0};
}
