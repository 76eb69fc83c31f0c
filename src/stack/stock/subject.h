/* An interpreter whose layout is wanted: its file, and the vantage from which the rest is sought.
 */
#pragma once

#include "stack/stock/format.h"
#include "target/interpreter.h"
#include "target/vantage.h"

/* For a child that derives a layout. */
#define PS_DERIVE_SECONDS 60

/* The other remedy, for whatever is not installed. */
#define PS_ELSEWHERE                                                                               \
	"; or make the layout elsewhere with `probesmith layout`, and name it in "                 \
	"PROBESMITH_LAYOUTS"

struct ps_stock_subject {
	const struct ps_elf *file;
	const struct ps_language *language;
	const struct ps_vantage *vantage;
	const char *folder; /* the file's, from the vantage */
	const char *build_id;
};

/* The folder of an open file, as a vantage names it. */
char *ps_folder_of(int fd, const struct ps_vantage *vantage);

/* Returns its size, which is 0 if the file has none. */
#define PS_MAX_BUILD_ID 32
size_t ps_build_id(const struct ps_elf *file, char id[PS_MAX_BUILD_ID]);
char *ps_hexadecimal(const char *bytes, size_t size);

/* The build id in hexadecimal, or failing that a digest of the file's code. */
char *ps_identity(const struct ps_elf *file);

/* Copies the first bytes of a constant that the file exports. */
bool ps_read_constant(const struct ps_elf *file, const char *symbol, void *bytes, size_t size);

/* Whether the file has a table of its own, as our builds have. */
bool ps_has_table(const struct ps_elf *file, const struct ps_language *language);

/* These add the rows. They return NULL, or a phrase with the cause and the remedy, to be freed. */
char *ps_derive_perl(const struct ps_stock_subject *subject, struct ps_stock_layout *layout);
char *ps_derive_ruby(const struct ps_stock_subject *subject, struct ps_stock_layout *layout);
