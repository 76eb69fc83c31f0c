/* The probe sites that a file lists in .note.stapsdt. */
#pragma once

#include "target/elf/file.h"

struct ps_site {
	char *provider;
	char *name;	 /* with hyphens, as D scripts write it */
	char *arguments; /* as the assembler wrote them: see elf/arguments.h */
	uint64_t offset;
	uint64_t semaphore_offset; /* 0 if the site has no guard */
};

struct ps_sites {
	struct ps_site *items;
	size_t count;
};

/* The description of one note. The strings point into it. */
struct ps_note {
	uint64_t address, base, semaphore;
	const char *provider, *name, *arguments;
};

bool ps_note_parse(const void *bytes, size_t size, bool wide, bool big_endian,
		   struct ps_note *note);

/* Returns false, with no sites, if any note is malformed. A file without notes is well formed. */
bool ps_sites_read(const struct ps_elf *file, struct ps_sites *sites);
void ps_sites_free(struct ps_sites *sites);
