/*
 * The layout of an interpreter that has no table of its own, and its form as a file. The format is
 * described in docs/reference/stock-interpreters.md.
 */
#pragma once

#include "stack/layout.h"

#define PS_STOCK_FORMAT 1
#define PS_STOCK_MAX_ROWS 1024
#define PS_STOCK_MAX_TEXT (1U << 20)

struct ps_stock_row {
	struct ps_layout_row row; /* its name is terminated */
	char symbol[64]; /* if it has one, the value is that variable's address in the file */
};

struct ps_stock_layout {
	char language[8];
	char build_id[72];
	struct ps_stock_row *rows;
	size_t count;
};

/* SYMBOL may be NULL. Names that are too long are cut. */
void ps_stock_add(struct ps_stock_layout *layout, const char *name, struct ps_member_at value,
		  const char *symbol);
void ps_stock_free(struct ps_stock_layout *layout);

void ps_stock_write(FILE *out, const struct ps_stock_layout *layout);

/* Returns NULL, or a static phrase that follows the file's name; the layout is then empty. */
const char *ps_stock_parse(const char *text, struct ps_stock_layout *layout);

/* FNV-1a, which starts from PS_DIGEST_START. Stored files depend on it. */
#define PS_DIGEST_START 0xcbf29ce484222325U
uint64_t ps_digest(uint64_t digest, const void *bytes, size_t size);

/* Reads to the end, or LIMIT bytes, and terminates them. */
char *ps_read_text(int fd, size_t limit) __attribute__((returns_nonnull));

#define PS_AUTO_STOCK PS_CLEANUP(ps_stock_free)
