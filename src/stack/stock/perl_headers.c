/*
 * Derives a Perl's layout by compiling the table of our own builds against that Perl's headers,
 * with its flags. None of its code is run.
 */
#include "stack/stock/subject.h"

#include <ctype.h>

#include "src/stack/stock/perl_table.h"
#include "stack/stock/assembly.h"
#include "stack/stock/compiler.h"

#define OLDEST_VERSION 32
#define MAX_FOLDERS 256
#define MAX_COMPILATIONS 4
#define MAX_FLAGS 256

#ifdef __x86_64__
#define MACHINE EM_X86_64
#else
#define MACHINE EM_AARCH64
#endif

/*
 * With INTERN.h, perl.h defines the interpreter's constants, so that they can be compared. A Perl
 * that was built for an old glibc asks for xlocale.h, which has since become part of locale.h,
 * and one with probes for headers that it does not install.
 */
static const char prelude[] = "#define PERL_CORE\n"
			      "#define PERL_IN_GLOBALS_C\n"
			      "#include <config.h>\n"
			      "#undef I_XLOCALE\n"
			      "#undef USE_DTRACE\n"
			      "#include <INTERN.h>\n"
			      "#include <perl.h>\n"
			      "#define CXp_DTRACE_CLOSED 0\n";

static const char *const constants[] = {"PL_revision", "PL_version", "PL_subversion",
					"PL_bincompat_options", "PL_interp_size"};

/* See providers/perl/dtrace_layout.c. */
struct table_row {
	char name[28];
	uint32_t size;
	uint64_t value;
};

struct words {
	char **items;
	size_t count;
};

static void free_words(struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
}

static void add_word(struct words *words, char *word)
{
	*PS_APPEND(words->items, words->count) = word;
}

/* A relocatable Perl writes ".../" for the folder of its executable. */
static void add_folder(const struct ps_stock_subject *subject, const char *text,
		       struct words *folders)
{
	bool relocated = ps_starts_with(text, ".../");

	if (folders->count < MAX_FOLDERS && (relocated || (*text == '/' && strchr(text + 1, '/'))))
		add_word(folders, relocated ? ps_format("%s%s", subject->folder, text + 3)
					    : ps_strdup(text));
}

/*
 * The headers are in $Config{archlibexp}/CORE. A shared libperl usually lies there too, and in any
 * case that folder is one of those that are compiled in for @INC.
 */
static void list_folders(const struct ps_stock_subject *subject, struct words *folders)
{
	GElf_Shdr header;
	Elf_Scn *section = ps_elf_section(subject->file, ".rodata", &header);
	Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
	const char *at = data ? data->d_buf : NULL, *end = at ? at + data->d_size : NULL;

	add_word(folders, ps_dirname(subject->folder));
	for (const char *nul; at && (nul = memchr(at, 0, (size_t)(end - at))); at = nul + 1) {
		const char *start = nul;

		/* Other data may come right before a string. */
		while (start > at && (unsigned char)start[-1] >= ' ')
			start--;
		add_folder(subject, start, folders);
	}
}

/* Config is the target's text: a flag that could load a plug-in or name a program is left out. */
static bool is_harmless(const char *flag)
{
	return ps_starts_with(flag, "-std=") || ps_starts_with(flag, "-I/") ||
	       ((ps_starts_with(flag, "-D") || ps_starts_with(flag, "-U")) &&
		(isalpha((unsigned char)flag[2]) || flag[2] == '_'));
}

static void add_flags(const char *config, const char *variable, struct words *flags)
{
	PS_AUTO_FREE char *start = ps_format("\n%s='", variable);
	const char *at = strstr(config, start);

	if (!at)
		return;
	at += strlen(start);

	PS_AUTO_FREE char *value = ps_format("%.*s", (int)strcspn(at, "\n"), at);
	char *rest = value;

	for (const char *flag; flags->count < MAX_FLAGS && (flag = strsep(&rest, " \t'"));)
		if (is_harmless(flag) && !strpbrk(flag, "\"\\"))
			add_word(flags, ps_strdup(flag));
}

static int open_in(const struct ps_stock_subject *subject, const char *folder, const char *name)
{
	PS_AUTO_FREE char *path = ps_format("%s/%s", folder, name);

	return ps_vantage_open(subject->vantage, path);
}

/* The first constant that the headers and the interpreter disagree on, or NULL. */
static const char *find_difference(const struct ps_elf *file, const char *assembly)
{
	for (size_t i = 0; i < PS_COUNT(constants); i++) {
		PS_AUTO_FREE struct ps_datum *datum = ps_assembly_datum(assembly, constants[i]);
		PS_AUTO_FREE char *actual = ps_alloc(datum->size + 1, 1);

		if (!datum->size || !ps_read_constant(file, constants[i], actual, datum->size) ||
		    memcmp(actual, datum->bytes, datum->size) != 0)
			return constants[i];
	}
	return NULL;
}

/* A row that refers to a variable is one of the interpreter's, or a sample of a bit-field. */
static bool add_reference(const struct ps_elf *file, const char *assembly,
			  const struct table_row *row, const char *reference,
			  struct ps_stock_layout *layout)
{
	PS_AUTO_FREE char *symbol = ps_assembly_name(reference);

	if (ps_starts_with(symbol, "PL_")) {
		uint64_t address = ps_elf_address(file, symbol);

		ps_stock_add(layout, row->name, (struct ps_member_at){address, row->size, 0},
			     symbol);
		return address;
	}

	PS_AUTO_FREE struct ps_datum *sample = ps_assembly_datum(assembly, symbol);
	struct ps_member_at bits = {.size = sizeof(bits.mask)};

	for (; bits.offset < sample->size; bits.offset += bits.size) {
		memcpy(&bits.mask, sample->bytes + bits.offset, bits.size);
		if (bits.mask)
			break;
	}
	ps_stock_add(layout, row->name, bits, NULL);
	return bits.mask;
}

static char *take_table(const struct ps_elf *file, const char *assembly,
			struct ps_stock_layout *layout)
{
	PS_AUTO_FREE struct ps_datum *table = ps_assembly_datum(assembly, "dtrace_layout");
	struct table_row row;

	/* The first two rows only serve to find a table in memory. */
	for (size_t at = 2 * sizeof(row); at + sizeof(row) <= table->size; at += sizeof(row)) {
		const char *reference = table->references[(at + offsetof(struct table_row, value)) /
							  sizeof(row.value)];

		memcpy(&row, table->bytes + at, sizeof(row));
		row.name[sizeof(row.name) - 1] = '\0';
		if (!row.name[0])
			return NULL;
		if (!reference)
			ps_stock_add(layout, row.name,
				     (struct ps_member_at){row.value, row.size, 0}, NULL);
		else if (!add_reference(file, assembly, &row, reference, layout))
			return ps_format("it does not export the variable for %s: use `probesmith "
					 "build perl`",
					 row.name);
	}
	return ps_strdup(
		"the compiler's assembly is not understood: put gcc or clang first in PATH, "
		"as cc");
}

static char *derive_from(const struct ps_stock_subject *subject, const char *folder,
			 struct ps_stock_layout *layout)
{
	PS_AUTO_CLOSE int fd = open_in(subject, folder, "Config_heavy.pl");
	PS_AUTO_FREE char *config = ps_read_text(fd, PS_STOCK_MAX_TEXT);
	PS_AUTO_FREE char *source = ps_format("%s%s", prelude, (const char *)perl_table);
	PS_AUTO_FREE char *output = NULL;
	PS_CLEANUP(free_words) struct words flags = {0};

	add_word(&flags, ps_format("-I%s/CORE", folder));
	add_flags(config, "ccflags", &flags);
	add_flags(config, "optimize", &flags);
	add_word(&flags, NULL);
	switch (ps_compile(subject->vantage, source, flags.items, &output)) {
	case PS_COMPILER_ABSENT:
		return ps_strdup("there is no C compiler in PATH, among the files that it sees, to "
				 "read its headers with: install gcc and libc6-dev (Debian), gcc "
				 "(Fedora), or gcc and musl-dev (Alpine)" PS_ELSEWHERE);
	case PS_COMPILER_FAILS:
		return ps_format(
			"its headers in %s/CORE do not compile (%s): install gcc, libc6-dev "
			"and libcrypt-dev (Debian), gcc and perl-devel (Fedora), or gcc and "
			"musl-dev (Alpine)" PS_ELSEWHERE,
			folder, output);
	case PS_COMPILED:
		break;
	}

	const char *difference = find_difference(subject->file, output);

	if (difference)
		return ps_format(
			"the headers in %s/CORE are those of another Perl (%s differs): if "
			"Perl was upgraded, restart the process",
			folder, difference);
	return take_table(subject->file, output, layout);
}

char *ps_derive_perl(const struct ps_stock_subject *subject, struct ps_stock_layout *layout)
{
	PS_CLEANUP(free_words) struct words folders = {0};
	unsigned char version = 0;
	char *flaw = NULL;

	if (subject->file->header.e_machine != MACHINE)
		return ps_strdup("it is for another processor: make its layout on such a machine");
	if (!ps_read_constant(subject->file, "PL_version", &version, 1) || version < OLDEST_VERSION)
		return ps_format(
			"only Perl 5.%d and later can be read: use `probesmith build perl`",
			OLDEST_VERSION);
	list_folders(subject, &folders);
	for (size_t i = 0, tried = 0; i < folders.count && tried < MAX_COMPILATIONS; i++) {
		PS_AUTO_CLOSE int header = open_in(subject, folders.items[i], "CORE/perl.h");

		if (header < 0)
			continue;
		tried++;
		ps_stock_free(layout);
		free(flaw);
		flaw = derive_from(subject, folders.items[i], layout);
		if (!flaw)
			return NULL;
	}
	return flaw ? flaw
		    : ps_format("its headers (CORE/perl.h) are not installed: install "
				"libperl5.%d (Debian), perl-devel (Fedora) or perl-dev "
				"(Alpine)" PS_ELSEWHERE,
				version);
}
