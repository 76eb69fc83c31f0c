#include "model/code.h"

#include <string.h>
#include <sys/stat.h>

#include "util/text.h"

#define MAX_QUOTES 2000
#define MAX_FILE_SIZE (4 << 20)
#define MAX_QUOTE_LENGTH 300

/* Recordings get passed around, so only a file that its owner lets everyone read is quoted. */
static FILE *open_public_file(const struct ps_vantages *vantages, const char *path)
{
	int fd = ps_vantages_open(vantages, path);
	struct stat status;

	if (fstat(fd, &status) == 0 && status.st_mode & S_IROTH && status.st_size <= MAX_FILE_SIZE)
		return fdopen(fd, "r");
	ps_closep(&fd);
	return NULL;
}

/* The file may have changed since the program read it, so the line must name the call. */
static char *quote(const struct ps_quote *site, FILE *file)
{
	PS_AUTO_FREE char *line = NULL;
	size_t capacity = 0, length = strlen(site->name);

	rewind(file);
	for (int64_t number = 0; number < site->line; number++)
		if (getline(&line, &capacity, file) < 0)
			return NULL;
	if (!line)
		return NULL;
	if (site->name[0] == '[')
		length = 1;
	else if (length > 2 && site->name[length - 1] == '=')
		length--;
	if (!memmem(line, strlen(line), site->name, length))
		return NULL;

	char *start = line + (*site->name ? strspn(line, " \t") : 0);

	length = strcspn(start, "\r\n");
	start[length < MAX_QUOTE_LENGTH ? length : MAX_QUOTE_LENGTH] = '\0';
	for (char *tab = start; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return ps_escape(start);
}

void ps_recording_quote(struct ps_recording *recording, const struct ps_vantages *vantages)
{
	struct ps_quote wanted[MAX_QUOTES];
	size_t count = ps_quotes_wanted(recording, wanted, MAX_QUOTES);

	for (size_t first = 0; first < count; first++) {
		const char *path = wanted[first].file;
		PS_AUTO_FCLOSE FILE *file = path ? open_public_file(vantages, path) : NULL;

		for (size_t i = first; path && i < count; i++) {
			if (!wanted[i].file || strcmp(wanted[i].file, path) != 0)
				continue;
			*wanted[i].code = file ? quote(&wanted[i], file) : NULL;
			wanted[i].file = NULL;
		}
	}
}
