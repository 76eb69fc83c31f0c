/* An open ELF file. Its contents are untrusted. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct ps_elf {
	char *path; /* for messages; the descriptor is what names the file */
	int fd;
	dev_t device;
	ino_t inode;
	uint64_t size;
	Elf *elf;
	GElf_Ehdr header;
	bool from_memory; /* the file is gone: this has its segments and notes, but no sections */
};

/* On failure both set *WHY to a static phrase that follows the file's name, and print nothing. */
struct ps_elf *ps_elf_open(const char *path, const char **why);
struct ps_elf *ps_elf_adopt(int fd, const char *path, const char **why);
void ps_elf_close(struct ps_elf *file);

Elf_Scn *ps_elf_section(const struct ps_elf *file, const char *name, GElf_Shdr *header);

/* Copies the contents of a loaded note of that size, and gives their address. */
bool ps_elf_loaded_note(const struct ps_elf *file, const char *owner, uint32_t type, void *contents,
			size_t size, uint64_t *address);

/*
 * Uprobes take file offsets. They differ from addresses in a non-PIE executable, and in most data
 * segments. The address must lie in a segment with the flags given (PF_X or PF_W).
 */
bool ps_elf_offset(const struct ps_elf *file, uint64_t address, unsigned flags, uint64_t *offset);

/* The string of the first dynamic entry with this tag whose value starts with PREFIX, or NULL. */
const char *ps_elf_dynamic(const struct ps_elf *file, int64_t tag, const char *prefix);

/* Visits every defined symbol of both tables, until VISIT returns true. Returns whether it did. */
typedef bool ps_symbol_fn(const char *name, const GElf_Sym *symbol, void *context);
bool ps_elf_each_symbol(const struct ps_elf *file, ps_symbol_fn *visit, void *context);

/* The address of a symbol, or 0. */
uint64_t ps_elf_address(const struct ps_elf *file, const char *name);
bool ps_elf_defines(const struct ps_elf *file, const char *name);
