#include "util/util.h"
#include "session/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>

int ps_signals_open(void)
{
	struct sigaction hangup;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	/* nohup's choice stands. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool ps_signals_read(int fd, pid_t command)
{
	struct signalfd_siginfo signal;
	bool stop = false;

	while (read(fd, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGCHLD)
			continue;
		stop = true;
		/* The terminal sends Ctrl-C to the whole process group. */
		if (command && (signal.ssi_code != SI_KERNEL || signal.ssi_signo != SIGINT ||
				getpgid(command) != getpgrp()))
			kill(command, (int)signal.ssi_signo);
	}
	return stop;
}

int ps_watch(int epoll, int fd)
{
	if (epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}))
		return ps_fail("cannot wait for events: %s", strerror(errno));
	return 0;
}
