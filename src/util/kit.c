#include "util/util.h"
#include "util/kit.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "util/spawn.h"

static const char *called_as = "probesmith";

void ps_kit_init(const char *argv0)
{
	called_as = argv0;
}

static char *own_path(void)
{
	char *path = realpath("/proc/self/exe", NULL);

	if (path)
		return path;

	PS_AUTO_FREE char *found = ps_find_program(called_as);

	path = found ? realpath(found, NULL) : NULL;
	return path ? path : ps_strdup(called_as);
}

/* In a build directory, configure leaves the path of the source tree beside the program. */
static char *data_directory(void)
{
	PS_AUTO_FREE char *self = own_path();
	PS_AUTO_FREE char *directory = ps_dirname(self);
	PS_AUTO_FREE char *marker = ps_format("%s/probesmith-uninstalled", directory);
	PS_AUTO_FCLOSE FILE *file = fopen(marker, "re");
	char line[4096];

	if (!file || !fgets(line, sizeof(line), file))
		return ps_strdup(PKGDATADIR);
	line[strcspn(line, "\n")] = '\0';
	return ps_strdup(line);
}

char *ps_kit_path(const char *relative)
{
	PS_AUTO_FREE char *directory = data_directory();

	return ps_format("%s/%s", directory, relative);
}

int ps_kit_exec(const char *script, char **argv)
{
	PS_AUTO_FREE char *self = own_path();
	PS_AUTO_FREE char *directory = data_directory();
	PS_AUTO_FREE char *path = ps_kit_path(script);

	setenv("PROBESMITH_BIN", self, 1);
	setenv("PROBESMITH_DATADIR", directory, 1);
	argv[0] = path;
	execv(path, argv);
	return ps_fail(
		"cannot run %s: %s; this command needs the whole kit (make install), and bash",
		path, strerror(errno));
}

static void ask_for_prefix(const void *name)
{
	char *argv[] = {NULL, "prefix", (char *)name, NULL};

	ps_kit_exec("build/harness", argv);
}

static char *interpreter_of_build(const char *name)
{
	static const char *const programs[] = {"perl", "ruby"};
	PS_AUTO_FREE char *prefix = ps_capture(ask_for_prefix, name);

	if (!prefix) {
		ps_say("%s is neither a file nor a build: give a path, or a name from `probesmith "
		       "list`",
		       name);
		return NULL;
	}
	prefix[strcspn(prefix, "\n")] = '\0';
	for (size_t i = 0; i < PS_COUNT(programs); i++) {
		char *path = ps_format("%s/bin/%s", prefix, programs[i]);

		if (access(path, F_OK) == 0)
			return path;
		free(path);
	}
	ps_say("%s holds neither bin/perl nor bin/ruby: build %s again", prefix, name);
	return NULL;
}

char *ps_kit_resolve(const char *name_or_file)
{
	struct stat status;

	if (strchr(name_or_file, '/'))
		return ps_strdup(name_or_file);
	if (stat(name_or_file, &status) == 0 && S_ISREG(status.st_mode))
		return ps_format("./%s", name_or_file);
	return interpreter_of_build(name_or_file);
}
