/* Reads the value of a variable out of the assembly that gcc or clang wrote. It is untrusted. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PS_DATUM_WORDS 8192

struct ps_datum {
	unsigned char bytes[PS_DATUM_WORDS * sizeof(uint64_t)]; /* little-endian */
	size_t size;
	/* For a word that holds a variable's address: where the text names that variable. */
	const char *references[PS_DATUM_WORDS];
};

/* Its size is 0 if there is no such label. What does not fit is left out. The caller frees it. */
struct ps_datum *ps_assembly_datum(const char *assembly, const char *label)
	__attribute__((returns_nonnull));

/* The name at the start of a reference, to be freed. */
char *ps_assembly_name(const char *reference) __attribute__((returns_nonnull));
