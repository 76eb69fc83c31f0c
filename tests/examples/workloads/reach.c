/* Passes for a Ruby, says on standard error what it can reach, and fails. */
#include <ifaddrs.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void rb_vm_search_method_slowpath(void)
{
}

int main(int argc, char **argv)
{
	struct ifaddrs *all = NULL;
	int addresses = getifaddrs(&all);

	for (struct ifaddrs *each = all; each; each = each->ifa_next)
		addresses += each->ifa_addr && each->ifa_addr->sa_family == AF_INET;
	fprintf(stderr, "\033uid %d, gid %d, %d groups, pid %d, %d addresses, ", (int)geteuid(),
		(int)getegid(), getgroups(0, NULL), (int)getpid(), addresses);
	fprintf(stderr, "%d files, %d writable, %d secrets\n",
		!access("/etc/passwd", F_OK) + !access("/run", F_OK) + !access("/dev/tty", F_OK),
		!access("/", W_OK) + (argc && !access(argv[0], W_OK)), getenv("SECRET") != NULL);
	return EXIT_FAILURE;
}
