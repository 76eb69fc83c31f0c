/*
 * Only probesmith-static has this file. glibc's getpwuid loads the modules that nsswitch.conf
 * names, and those of whatever container the program was copied into would not fit its glibc.
 */
#include "util/util.h"

#include <pwd.h>

struct passwd *getpwuid(uid_t uid)
{
	PS_AUTO_FCLOSE FILE *file = fopen("/etc/passwd", "re");
	struct passwd *entry = NULL;

	while (file && (entry = fgetpwent(file)) && entry->pw_uid != uid)
		continue;
	return entry;
}
