#include "stack/stock/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "stack/reader.h"

#define VARIABLE "PROBESMITH_LAYOUTS"
#define SUFFIX ".layout"

static bool is_ours_or_roots(uid_t user)
{
	return user == 0 || user == geteuid();
}

/*
 * Returns whether the file holds the subject's layout. The reader believes a layout, so one that
 * another user could have written would let that user choose what our reports say.
 */
static bool load(int folder, const char *name, const struct ps_stock_subject *subject,
		 struct ps_stock_layout *layout, const char **flaw)
{
	PS_AUTO_CLOSE int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat status;

	*flaw = fd < 0 || fstat(fd, &status) < 0
			? errno == ENOENT ? "does not exist" : "cannot be read by this user"
		: !S_ISREG(status.st_mode) ? "is not a regular file"
					   : NULL;
	if (*flaw)
		return false;

	PS_AUTO_FREE char *text = ps_read_text(fd, PS_STOCK_MAX_TEXT);

	*flaw = ps_stock_parse(text, layout);
	if (!*flaw && strcmp(layout->build_id, subject->build_id) == 0 &&
	    strcmp(layout->language, subject->language->name) == 0) {
		if (!is_ours_or_roots(status.st_uid))
			*flaw = "belongs to another user (make a copy of your own)";
		else if (status.st_mode & (S_IWGRP | S_IWOTH))
			*flaw = "may be written by other users (run `chmod go-w` on it)";
		else
			return true;
	}
	ps_stock_free(layout);
	return false;
}

static char *load_given_file(const char *path, const struct ps_stock_subject *subject,
			     struct ps_stock_layout *layout, char **flaw)
{
	const char *why;

	if (load(AT_FDCWD, path, subject, layout, &why))
		return ps_strdup(path);
	if (why && !*flaw)
		*flaw = ps_format("%s, from " VARIABLE ", %s", path, why);
	return NULL;
}

static char *load_given(const char *path, const struct ps_stock_subject *subject,
			struct ps_stock_layout *layout, char **flaw)
{
	DIR *folder = opendir(path);
	char *found = folder ? NULL : load_given_file(path, subject, layout, flaw);

	for (struct dirent *entry; folder && !found && (entry = readdir(folder));) {
		const char *suffix = strrchr(entry->d_name, '.');
		PS_AUTO_FREE char *inner = ps_format("%s/%s", path, entry->d_name);

		if (suffix && strcasecmp(suffix, SUFFIX) == 0)
			found = load_given_file(inner, subject, layout, flaw);
	}
	if (folder)
		closedir(folder);
	if (!found && !*flaw)
		*flaw = ps_format("%s, from " VARIABLE ", has no layout for its build id, %s%s",
				  path, subject->build_id,
				  folder ? ", in a file named *" SUFFIX : "");
	return found;
}

/* Beside the downloads of `probesmith build`. */
static char *cache_path(void)
{
	const char *own = getenv("PROBESMITH_HOME"), *cache = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");

	if (own && *own)
		return ps_format("%s/layouts", own);
	if (cache && *cache == '/')
		return ps_format("%s/probesmith/layouts", cache);
	return home && *home ? ps_format("%s/.cache/probesmith/layouts", home) : NULL;
}

/* Under sudo, HOME may be another user's: root leaves nothing there. */
static void make_folder(const char *path)
{
	PS_AUTO_FREE char *parent = ps_dirname(path);
	struct stat status;

	if (access(parent, F_OK) < 0 && strlen(parent) < strlen(path))
		make_folder(parent);
	if (stat(parent, &status) == 0 && is_ours_or_roots(status.st_uid))
		mkdir(path, 0700);
}

static int open_cache(const char *path)
{
	int fd = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW) : -1;
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
	    !(status.st_mode & (S_IWGRP | S_IWOTH)))
		return fd;
	ps_closep(&fd);
	return -1;
}

/* Whether only we and root had a say in the file, its surroundings and the compiler's run. */
static bool is_trusted(const struct ps_stock_subject *subject)
{
	PS_AUTO_VANTAGE struct ps_vantage *own = ps_vantage_of(0);
	struct stat status;

	return own && strcmp(own->place, subject->vantage->place) == 0 &&
	       is_ours_or_roots(subject->vantage->rights.users[PS_ID_FILES]) &&
	       fstat(subject->file->fd, &status) == 0 && is_ours_or_roots(status.st_uid);
}

/*
 * The name also stands for the rows that this probesmith reads. Anybody can claim a build id, so a
 * layout that is not TRUSTED is kept for that one file and user.
 */
static char *cache_name(const struct ps_stock_subject *subject, bool trusted)
{
	const struct ps_reader *reader =
		subject->language == &ps_perl ? &ps_perl_reader : &ps_ruby_reader;
	const uint64_t scope[] = {subject->file->device, subject->file->inode,
				  subject->vantage->rights.users[PS_ID_FILES]};
	uint64_t digest = ps_digest(PS_DIGEST_START, PACKAGE_VERSION, sizeof(PACKAGE_VERSION));

	for (const struct ps_wanted_row *row = reader->rows; row->name; row++)
		digest = ps_digest(digest, row->name, strlen(row->name) + 1);
	if (trusted)
		return ps_format("%s.%08" PRIx32 SUFFIX, subject->build_id, (uint32_t)digest);
	return ps_format("%s.%08" PRIx32 ".%" PRIu64 "-%" PRIu64 "-%" PRIu64 SUFFIX,
			 subject->build_id, (uint32_t)digest, scope[0], scope[1], scope[2]);
}

char *ps_store_load(const struct ps_stock_subject *subject, struct ps_stock_layout *layout,
		    char **flaw)
{
	const char *given = getenv(VARIABLE), *ignored;

	*flaw = NULL;

	char *found = given && *given ? load_given(given, subject, layout, flaw) : NULL;
	PS_AUTO_FREE char *path = cache_path();
	PS_AUTO_CLOSE int cache = open_cache(path);

	for (int trusted = 1; !found && cache >= 0 && trusted >= 0; trusted--) {
		PS_AUTO_FREE char *name = cache_name(subject, trusted);

		if (load(cache, name, subject, layout, &ignored))
			found = ps_format("%s/%s", path, name);
	}
	return found;
}

void ps_store_save(const struct ps_stock_subject *subject, const struct ps_stock_layout *layout)
{
	PS_AUTO_FREE char *path = cache_path();

	if (path)
		make_folder(path);

	PS_AUTO_CLOSE int cache = open_cache(path);
	PS_AUTO_FREE char *name = cache_name(subject, is_trusted(subject));
	PS_AUTO_FREE char *temporary = ps_format(".%016" PRIx64, ps_random());
	int fd = openat(cache, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

	if (!out)
		return;
	ps_stock_write(out, layout);

	bool failed = ferror(out);

	if (fclose(out) != 0 || failed || renameat(cache, temporary, cache, name) < 0)
		unlinkat(cache, temporary, 0);
}
