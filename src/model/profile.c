#include "model/profile.h"

#include <inttypes.h>
#include <string.h>

enum {
	MISSES,
	HITS
};

static const struct ps_value_type call_types[] = {{"time", "nanoseconds"}, {"calls", "count"}};
static const struct ps_value_type cache_types[] = {{"misses", "count"}, {"hits", "count"}};
static const struct ps_value_type fault_types[] = {
	{"faults", "count"}, {"minor_faults", "count"}, {"major_faults", "count"}};

struct builder {
	struct ps_profile *profile;
	struct ps_index samples; /* by parent and frame */
	struct ps_index roots;	 /* frames, by the hash of their names */
};

/* Takes NAME over. */
static size_t add_frame(struct ps_profile *profile, char *name, const char *file, int64_t line)
{
	*PS_APPEND(profile->frames, profile->frame_count) =
		(struct ps_profile_frame){name, file, line};
	return profile->frame_count - 1;
}

static size_t sample_of(struct builder *builder, size_t parent, size_t frame)
{
	struct ps_profile *profile = builder->profile;
	uint64_t key = (uint64_t)parent << 32 | frame;
	size_t sample = ps_index_find(&builder->samples, key);

	if (sample != PS_NOWHERE)
		return sample;

	size_t depth = parent == PS_NOWHERE ? 1 : profile->samples[parent].depth + 1;

	*PS_APPEND(profile->samples, profile->sample_count) =
		(struct ps_sample){.parent = parent, .frame = frame, .depth = depth};
	ps_index_add(&builder->samples, key, profile->sample_count - 1);
	return profile->sample_count - 1;
}

static void add_calls(struct builder *builder, const struct ps_recording *recording)
{
	struct ps_profile *profile = builder->profile;
	PS_AUTO_FREE size_t *placed = ps_alloc(recording->path_count, sizeof(*placed));

	for (size_t i = 0; i < recording->function_count; i++) {
		const struct ps_function *function = &recording->functions[i];

		add_frame(profile, ps_function_title(function), function->file, function->line);
	}

	size_t deeper = add_frame(profile, ps_strdup("(deeper calls)"), "", 0);

	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		size_t parent = path->parent == PS_NOWHERE ? PS_NOWHERE : placed[path->parent];
		size_t depth = parent == PS_NOWHERE ? 0 : profile->samples[parent].depth;

		if (depth == PS_PROFILE_DEPTH)
			parent = profile->samples[parent].parent;
		else if (depth == PS_PROFILE_DEPTH - 2)
			parent = sample_of(builder, parent, deeper);
		placed[i] = sample_of(builder, parent, path->function);

		uint64_t *values = profile->samples[placed[i]].values;

		if (recording->kind == PS_KIND_FAULTS) {
			values[0] += ps_faults(path->own);
			values[1] += path->own[PS_MINOR_FAULTS];
			values[2] += path->own[PS_MAJOR_FAULTS];
		} else if (recording->untimed) {
			values[0] += path->own[PS_CALLS];
		} else {
			values[0] += path->own[PS_SELF_NS];
			values[1] += path->own[PS_CALLS];
		}
	}
}

static size_t root_named(struct builder *builder, const char *name)
{
	uint64_t key = 0xcbf29ce484222325; /* FNV-1a */
	size_t frame;

	for (const char *at = name; *at; at++)
		key = (key ^ (unsigned char)*at) * 0x100000001b3;
	while ((frame = ps_index_find(&builder->roots, key)) != PS_NOWHERE &&
	       strcmp(builder->profile->frames[frame].name, name) != 0)
		key++;
	if (frame == PS_NOWHERE) {
		frame = add_frame(builder->profile, ps_strdup(name), "", 0);
		ps_index_add(&builder->roots, key, frame);
	}
	return sample_of(builder, PS_NOWHERE, frame);
}

/* Takes COUNT off what is LEFT to place. */
static void add_lookups(struct builder *builder, const char *reason, size_t frame, int value,
			uint64_t count, uint64_t *left)
{
	if (!count)
		return;

	size_t sample = sample_of(builder, root_named(builder, reason), frame);

	builder->profile->samples[sample].values[value] += count;
	left[value] -= count < left[value] ? count : left[value];
}

static void add_cache(struct builder *builder, const struct ps_recording *recording)
{
	uint64_t left[] = {[MISSES] = recording->misses, [HITS] = recording->hits};

	for (size_t i = 0; i < recording->site_count; i++) {
		const struct ps_cache_site *site = &recording->sites[i];
		char *name = ps_format("%s (%s:%" PRId64 ")", site->method, site->file, site->line);
		size_t frame = add_frame(builder->profile, name, site->file, site->line);

		add_lookups(builder, "hit", frame, HITS, site->hits, left);
		for (size_t reason = 0; reason < site->reasons.count; reason++)
			add_lookups(builder, site->reasons.items[reason].name, frame, MISSES,
				    site->reasons.items[reason].count, left);
	}

	size_t unknown = add_frame(builder->profile, ps_strdup("(unknown site)"), "", 0);

	add_lookups(builder, "hit", unknown, HITS, left[HITS], left);
	add_lookups(builder, "miss", unknown, MISSES, left[MISSES], left);
}

void ps_profile_make(const struct ps_recording *recording, struct ps_profile *profile)
{
	struct builder builder = {.profile = profile};

	*profile = (struct ps_profile){.types = call_types, .type_count = PS_COUNT(call_types)};
	if (recording->untimed) {
		profile->types++;
		profile->type_count--;
	}
	if (recording->kind == PS_KIND_FAULTS) {
		profile->types = fault_types;
		profile->type_count = PS_COUNT(fault_types);
	}
	if (recording->kind == PS_KIND_CACHE) {
		profile->types = cache_types;
		profile->type_count = recording->hits_unknown ? 1 : PS_COUNT(cache_types);
		add_cache(&builder, recording);
	} else {
		add_calls(&builder, recording);
	}
	ps_index_free(&builder.samples);
	ps_index_free(&builder.roots);
}

void ps_profile_free(struct ps_profile *profile)
{
	for (size_t i = 0; i < profile->frame_count; i++)
		free(profile->frames[i].name);
	free(profile->frames);
	free(profile->samples);
}

size_t ps_profile_stack(const struct ps_profile *profile, size_t sample, uint64_t *frames)
{
	size_t depth = 0;

	for (; sample != PS_NOWHERE; sample = profile->samples[sample].parent)
		frames[depth++] = profile->samples[sample].frame;
	return depth;
}
