#include "util/util.h"
#include "target/advice.h"

#include <pwd.h>
#include <string.h>
#include <sys/stat.h>

#include "target/rights.h"
#include "util/kit.h"

char *ps_capability_advice(unsigned capability)
{
	PS_CLEANUP(ps_rights_free) struct ps_rights own;
	const char *name = capability == PS_CAP_SYS_PTRACE     ? "SYS_PTRACE"
			   : capability == PS_CAP_DAC_OVERRIDE ? "DAC_OVERRIDE"
							       : "SYS_ADMIN";
	bool withheld = ps_rights_read(0, &own) && !(own.bounding & capability);

	if (!withheld && geteuid() != 0)
		return ps_strdup("run this command as root");
	return ps_format("even root lacks CAP_%s here, so start the container with `--cap-add %s`, "
			 "or run this command on the host as root",
			 name, name);
}

/* 0 where there is no Yama. */
static long yama_scope(void)
{
	PS_AUTO_FCLOSE FILE *file = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
	char line[16];

	return file && fgets(line, sizeof(line), file) ? strtol(line, NULL, 10) : 0;
}

/* The kernel gives root the files in /proc of a process that is not dumpable. */
static bool is_undumpable(pid_t pid, const struct ps_rights *rights)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/status", (int)pid);
	struct stat status;

	return stat(path, &status) == 0 && status.st_uid != rights->users[PS_ID_EFFECTIVE];
}

static bool has_mixed_ids(const struct ps_rights *rights)
{
	for (size_t i = PS_ID_EFFECTIVE; i <= PS_ID_SAVED; i++)
		if (rights->users[i] != rights->users[PS_ID_REAL] ||
		    rights->main_groups[i] != rights->main_groups[PS_ID_REAL])
			return true;
	return false;
}

static char *user_name(uid_t user)
{
	const struct passwd *entry = getpwuid(user);

	return entry ? ps_strdup(entry->pw_name) : ps_format("%u", (unsigned)user);
}

/* Follows the kernel's checks, but puts first the causes that a change of user would not mend. */
static char *without_capability(pid_t pid, const struct ps_rights *its, const struct ps_rights *own)
{
	PS_AUTO_FREE char *remedy = ps_capability_advice(PS_CAP_SYS_PTRACE);
	PS_AUTO_FREE char *user = user_name(its->users[PS_ID_REAL]);
	bool is_ours = its->users[PS_ID_REAL] == own->users[PS_ID_REAL];
	bool has_more = its->permitted & ~(is_ours ? own->effective : 0);
	long scope = yama_scope();

	if (has_mixed_ids(its))
		return ps_format(
			"it runs with a changed user or group id, as a setuid program does; %s",
			remedy);
	if (is_undumpable(pid, its))
		return ps_format(
			"it is not dumpable, as after giving up root's privileges, which shuts "
			"out even its own user; %s",
			remedy);
	if (scope == 2)
		return ps_format("kernel.yama.ptrace_scope is 2, which demands CAP_SYS_PTRACE; %s",
				 remedy);
	if (!is_ours)
		return ps_format("it belongs to the user %s; %s%s", user, remedy,
				 has_more || scope ? "" : ", or as that user");
	if (has_more)
		return ps_format("it has capabilities that this process lacks; %s", remedy);
	if (its->main_groups[PS_ID_REAL] != own->main_groups[PS_ID_REAL])
		return ps_format(
			"it runs with the group id %u, and this process with %u; %s, or with "
			"that group",
			(unsigned)its->main_groups[PS_ID_REAL],
			(unsigned)own->main_groups[PS_ID_REAL], remedy);
	if (scope == 1)
		return ps_format(
			"kernel.yama.ptrace_scope is 1, which allows only a process's ancestors; "
			"%s, or start the program with `-- COMMAND`",
			remedy);
	return NULL;
}

/* The right to ptrace does not open /proc/PID/mem, which only its owner may read and write. */
static char *without_access(pid_t pid, const struct ps_rights *own)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/mem", (int)pid);
	struct stat status;

	if (own->effective & PS_CAP_DAC_OVERRIDE || stat(path, &status) < 0 ||
	    status.st_uid == own->users[PS_ID_FILES])
		return NULL;

	PS_AUTO_FREE char *remedy = ps_capability_advice(PS_CAP_DAC_OVERRIDE);

	return ps_format("%s belongs to another user; %s", path, remedy);
}

char *ps_ptrace_advice(pid_t pid)
{
	PS_CLEANUP(ps_rights_free) struct ps_rights its = {0};
	PS_CLEANUP(ps_rights_free) struct ps_rights own = {0};
	char *advice = NULL;

	if (!ps_rights_read(pid, &its) || !ps_rights_read(0, &own))
		return ps_strdup(
			"it has ended, or /proc hides it from this user; check its id, or run "
			"this command as root");
	if (yama_scope() == 3)
		return ps_strdup(
			"kernel.yama.ptrace_scope is 3, which forbids that even to root until "
			"the next boot; start the program with `-- COMMAND`");
	if (!(own.effective & PS_CAP_SYS_PTRACE))
		advice = without_capability(pid, &its, &own);
	else
		advice = without_access(pid, &own);
	return advice ? advice
		      : ps_strdup(
				"it is outside this user namespace, or a security policy (SELinux, "
				"AppArmor, Landlock or seccomp) forbids that; run this command on "
				"the host as root, and see the kernel's log");
}

static bool read_constant(const struct ps_elf *file, const char *symbol, void *value, size_t size)
{
	uint64_t address = ps_elf_address(file, symbol), offset;

	return address && ps_elf_offset(file, address, PF_R, &offset) &&
	       pread(file->fd, value, size, (off_t)offset) == (ssize_t)size;
}

/* Such as "5.36", or NULL. */
static char *minor_version(const struct ps_elf *file)
{
	uint8_t perl;
	int ruby[2];

	if (read_constant(file, "PL_version", &perl, sizeof(perl)))
		return ps_format("5.%d", perl);
	if (read_constant(file, "ruby_api_version", ruby, sizeof(ruby)))
		return ps_format("%d.%d", ruby[0], ruby[1]);
	return NULL;
}

static bool is_supported(const struct ps_language *language, const char *version)
{
	PS_AUTO_FREE char *path = ps_kit_path("build/versions");
	PS_AUTO_FREE char *wanted = ps_format(" %s %s.", language->name, version);
	PS_AUTO_FCLOSE FILE *file = fopen(path, "re");
	char line[256];

	while (file && fgets(line, sizeof(line), file))
		if (strstr(line, wanted))
			return true;
	/* A tracer that was copied somewhere alone cannot tell, and `build` will. */
	return !file;
}

/*
 * Compiled modules load only into the minor version that they were made for, and in Perl only if
 * both have threads or neither has. Debian's for Ruby also ask for its library by Debian's name.
 */
char *ps_build_advice(const struct ps_language *language, const struct ps_elf *file)
{
	PS_AUTO_FREE char *version = minor_version(file);
	const char *soname = ps_elf_dynamic(file, DT_SONAME, "libruby-");

	if (file->from_memory) {
		PS_AUTO_FREE char *remedy = ps_capability_advice(PS_CAP_SYS_ADMIN);

		return ps_format(
			"it was replaced or deleted after the process loaded it, or lies outside "
			"its root, and only root can open it there; restart the process, or %s",
			remedy);
	}
	if (!version)
		return ps_format("use `probesmith build %s`", language->name);
	if (!is_supported(language, version))
		return ps_format(
			"use `probesmith build %s`, and install the program's modules again for "
			"it, since there are no patches for %s %s",
			language->name, language->title, version);
	if (language == &ps_perl)
		return ps_format(
			"use `probesmith build perl@%s%s`, and run it with this Perl's module "
			"folders in PERL5LIB (see tutorial.md)",
			version, ps_elf_defines(file, "PL_thr_key") ? "" : " -- -Uusethreads");
	return ps_format(
		"use `probesmith build ruby@%s`, and run it with this Ruby's folders in GEM_PATH "
		"and RUBYLIB%s%s (see tutorial.md)",
		version, soname ? ", and a link to its library named " : "", soname ? soname : "");
}
