#include "source/bpf/unpatched.h"

#include <string.h>

#include "target/advice.h"
#include "target/elf/functions.h"
#include "source/bpf/calibration.h"

#define MAX_UPROBES 256

/* Which of these a binary has, and whether they mean what they should, is up to its compiler. */
static const struct recipe {
	const char *lookups, *misses, *not_misses;
	bool global;
	bool shared_misses; /* others call it too, so count only the call in the lookup */
} recipes[] = {
	/* 2.7 */
	{.lookups = "vm_search_method_fastpath", .misses = "rb_vm_search_method_slowpath"},
	/* 2.3 to 2.6 */
	{.lookups = "vm_search_method",
	 .misses = "rb_callable_method_entry",
	 .shared_misses = true},
	/* 3.0 to 3.4 */
	{.misses = "vm_search_method_slowpath0"},
	{.misses = "rb_vm_search_method_slowpath"},
	/* 4.0 */
	{.misses = "vm_search_cc", .not_misses = "gccct_method_search_slowpath"},
	/* 2.3 to 2.7, then 2.1 */
	{.lookups = "method_entry_get", .misses = "method_entry_get_without_cache", .global = true},
	{.lookups = "rb_method_entry",
	 .misses = "rb_method_entry_get_without_cache",
	 .global = true},
};

/* Returns whether the function is there, or is not needed. */
static bool add_function(const struct ps_elf *file, const char *name, const char *caller,
			 enum ps_cache_counter counter, struct ps_plan *plan)
{
	struct ps_offsets found = {0};

	if (!name)
		return true;
	if (caller) {
		ps_find_calls(file, caller, name, &found);
	} else {
		ps_find_function(file, name, &found);
		ps_find_inlined(file, name, &found);
	}
	for (size_t i = 0; i < found.count; i++)
		*PS_APPEND(plan->probes, plan->count) =
			(struct ps_uprobe){.offset = found.items[i], .site = counter};
	free(found.items);
	return found.count > 0;
}

static bool follow_recipe(const struct ps_elf *file, const struct recipe *recipe,
			  struct ps_plan *plan)
{
	plan->count = 0;
	return add_function(file, recipe->misses, recipe->shared_misses ? recipe->lookups : NULL,
			    PS_COUNT_MISSES, plan) &&
	       add_function(file, recipe->lookups, NULL, PS_COUNT_LOOKUPS, plan) &&
	       add_function(file, recipe->not_misses, NULL, PS_COUNT_NOT_MISSES, plan) &&
	       plan->count <= MAX_UPROBES;
}

static bool is_ruby_2(const struct ps_elf *file)
{
	uint64_t offset;
	char version[2] = "";

	return ps_elf_offset(file, ps_elf_address(file, "ruby_version"), PF_R, &offset) &&
	       pread(file->fd, version, 2, (off_t)offset) == 2 && memcmp(version, "2.", 2) == 0;
}

int ps_unpatched_plan(const struct ps_subject *subject, bool global, struct ps_plan *plan,
		      bool *has_rate)
{
	const struct ps_elf *file = subject->interpreter->file;
	PS_AUTO_FREE char *fault = NULL;

	if (global && !is_ruby_2(file))
		return ps_fail("%s is not a Ruby 2, and only that has a global method cache: leave "
			       "out --global",
			       file->path);
	for (const struct recipe *recipe = recipes; recipe < recipes + PS_COUNT(recipes);
	     recipe++) {
		if (recipe->global != global || !follow_recipe(file, recipe, plan))
			continue;
		*has_rate = recipe->lookups != NULL;
		free(fault);
		fault = NULL;
		if (ps_calibrate(subject, plan, global, *has_rate, &fault) < 0)
			return -1;
		if (!fault)
			return 0;
	}

	PS_AUTO_FREE char *advice = ps_build_advice(&ps_ruby, file);

	if (fault)
		return ps_fail("%s failed calibration (%s), so any figure would be wrong: %s",
			       file->path, fault, advice);
	return ps_fail(
		"%s has no symbols or DWARF for its %s cache: use a Ruby that was built with "
		"-g and not stripped; or %s",
		file->path, global ? "global" : "inline", advice);
}
