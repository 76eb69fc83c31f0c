#include "stack/stock/known.h"

#include <pthread.h>
#include <sys/stat.h>

#include "stack/reader.h"
#include "stack/stock/store.h"
#include "target/advice.h"

#define NO_LAYOUT "does not describe its stack, and its layout cannot be had, since "

static struct entry {
	struct entry *next;
	struct ps_stock_known known;
	struct stat file;
	char *place;
	uid_t user;
	bool serves_all; /* no other user's process had a say in the layout */
} * entries;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The first row that the reader needs and the layout lacks, or NULL. */
static const char *find_gap(const struct ps_stock_subject *subject,
			    const struct ps_stock_layout *layout)
{
	const struct ps_reader *reader =
		subject->language == &ps_perl ? &ps_perl_reader : &ps_ruby_reader;

	for (const struct ps_wanted_row *wanted = reader->rows; wanted->name; wanted++) {
		size_t i = 0;

		while (i < layout->count && strcmp(layout->rows[i].row.name, wanted->name) != 0)
			i++;
		if (i == layout->count && wanted->need == PS_ROW_ALWAYS)
			return wanted->name;
	}
	return NULL;
}

static char *derive(const struct ps_stock_subject *subject, struct ps_stock_layout *layout)
{
	if (subject->file->from_memory)
		return ps_build_advice(subject->language, subject->file);
	if (subject->file->header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    subject->file->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return ps_format(
			"it is not a 64-bit, little-endian program: use `probesmith build %s`",
			subject->language->name);
#ifdef HAVE_LIBDW
	char *flaw = subject->language == &ps_perl ? ps_derive_perl(subject, layout)
						   : ps_derive_ruby(subject, layout);
#else
	char *flaw =
		ps_strdup("this probesmith was built without libdw, or not for Linux on x86-64 "
			  "or AArch64: install libdw-dev, and build it again" PS_ELSEWHERE);
#endif
	const char *gap = flaw ? NULL : find_gap(subject, layout);

	if (gap)
		flaw = ps_format("its types are not those that the reader knows (it lacks %s): use "
				 "`probesmith build %s`",
				 gap, subject->language->name);
	if (flaw)
		return flaw;
	snprintf(layout->language, sizeof(layout->language), "%s", subject->language->name);
	snprintf(layout->build_id, sizeof(layout->build_id), "%s", subject->build_id);
	ps_store_save(subject, layout);
	return NULL;
}

static void learn(const struct ps_interpreter *interpreter, const struct ps_vantage *vantage,
		  struct ps_stock_known *known)
{
	known->has_table = ps_has_table(interpreter->file, interpreter->language);
	if (known->has_table)
		return;

	PS_AUTO_FREE char *folder = ps_folder_of(interpreter->file->fd, vantage);
	PS_AUTO_FREE char *build_id = ps_identity(interpreter->file);
	PS_AUTO_FREE char *unusable = NULL;
	const struct ps_stock_subject subject = {interpreter->file, interpreter->language, vantage,
						 folder, build_id};

	known->origin = ps_store_load(&subject, &known->layout, &unusable);

	PS_AUTO_FREE char *flaw = known->origin ? NULL : derive(&subject, &known->layout);

	if (!flaw)
		return;
	ps_stock_free(&known->layout);
	known->flaw = unusable ? ps_format(NO_LAYOUT "%s, and %s", unusable, flaw)
			       : ps_format(NO_LAYOUT "%s", flaw);
}

/* What stands in for a library that is gone is known by its inode alone. */
static struct stat status_of(const struct ps_elf *file)
{
	struct stat status = {0};

	if (!file->from_memory)
		fstat(file->fd, &status);
	status.st_dev = file->device;
	status.st_ino = file->inode;
	return status;
}

static bool serves(const struct entry *entry, const struct stat *file,
		   const struct ps_vantage *vantage)
{
	return entry->file.st_dev == file->st_dev && entry->file.st_ino == file->st_ino &&
	       entry->file.st_size == file->st_size && entry->file.st_mtime == file->st_mtime &&
	       strcmp(entry->place, vantage->place) == 0 &&
	       (entry->serves_all || entry->user == vantage->rights.users[PS_ID_FILES]);
}

const struct ps_stock_known *ps_stock_know(const struct ps_interpreter *interpreter, pid_t pid)
{
	PS_AUTO_VANTAGE struct ps_vantage *vantage = ps_vantage_of(pid);
	const struct stat file = status_of(interpreter->file);

	if (!vantage)
		return NULL;

	uid_t user = vantage->rights.users[PS_ID_FILES];

	/* With no process to take them from, root compiles a user's files with that user's ids. */
	if (!pid && user == 0 && file.st_uid != 0) {
		ps_rights_free(&vantage->rights);
		vantage->rights = ps_rights_of_user(file.st_uid, PS_NOBODY);
	}
	pthread_mutex_lock(&lock);

	struct entry *entry = entries;

	while (entry && !serves(entry, &file, vantage))
		entry = entry->next;
	if (!entry) {
		entry = ps_alloc(1, sizeof(*entry));
		*entry = (struct entry){.next = entries,
					.file = file,
					.place = ps_strdup(vantage->place),
					.user = vantage->rights.users[PS_ID_FILES]};
		learn(interpreter, vantage, &entry->known);
		entry->serves_all = user == geteuid() && !entry->known.flaw;
		entries = entry;
	}
	pthread_mutex_unlock(&lock);
	return &entry->known;
}
