/* Rows are told apart by a randomly seeded hash of 64 bits, as in the kernel's tables. */
#pragma once

#include <string.h>

#include "model/recording.h"

static inline uint64_t ps_hash(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 29) * 0x94d049bb133111eb;
	return hash ^ hash >> 32;
}

static inline uint64_t ps_hash_text(uint64_t hash, const char *text)
{
	size_t length = strlen(text);

	for (size_t at = 0; at < length; at += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, text + at, length - at < sizeof(word) ? length - at : sizeof(word));
		hash = ps_hash(hash, word);
	}
	return ps_hash(hash, length);
}

/*
 * Ruby tells where a method starts only at its entry, so its line is no part of its name. But the
 * address that an anonymous class has for a name may be another's in the next worker.
 */
static inline uint64_t ps_hash_function(uint64_t hash, const struct ps_function *function)
{
	bool lineless = function->language == PS_IN_RUBY && !strstr(function->package, ":0x");

	hash = ps_hash(hash, function->language * 4U + function->native * 2U + function->singleton);
	hash = ps_hash(hash, lineless ? 0 : (uint64_t)function->line);
	hash = ps_hash_text(ps_hash_text(hash, function->name), function->package);
	return ps_hash_text(hash, function->file);
}

static inline uint64_t ps_hash_path(uint64_t hash, const struct ps_path *path)
{
	hash = ps_hash(ps_hash(ps_hash(hash, path->parent), path->function), (uint64_t)path->line);
	return ps_hash(hash, path->label_set);
}

static inline uint64_t ps_hash_labels(uint64_t hash, const struct ps_label_set *labels)
{
	for (size_t i = 0; i < PS_LABELS; i++)
		hash = ps_hash(hash, labels->texts[i]);
	return hash;
}
