#include "util/util.h"

#include "session/signals.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

/* timeout(1) signals this process and then the group, and systemd each process in turn. */
#define GRACE_US 30000

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/* These tell of the tracer's own faults and limits. */
static const int own[] = {SIGABRT, SIGBUS, SIGFPE,  SIGILL,  SIGPIPE,
			  SIGSEGV, SIGSYS, SIGTRAP, SIGXCPU, SIGXFSZ};

struct ps_signals ps_signals_open(bool has_command)
{
	struct sigaction hangup;
	sigset_t taken;

	sigemptyset(&taken);
	if (has_command)
		sigfillset(&taken);
	for (size_t i = 0; i < PS_COUNT(own); i++)
		sigdelset(&taken, own[i]);
	for (size_t i = 0; i < PS_COUNT(endings); i++)
		sigaddset(&taken, endings[i]);
	/* They may be meant for a server in the same group. */
	sigaddset(&taken, SIGUSR1);
	sigaddset(&taken, SIGUSR2);
	sigaddset(&taken, SIGCHLD);
	/* nohup's choice stands. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
		sigdelset(&taken, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_BLOCK, &taken, NULL);

	struct ps_signals signals = {.witness = has_command ? ps_witness_start(&taken)
							    : (struct ps_witness){0}};

	signals.fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	return signals;
}

void ps_signals_close(struct ps_signals *signals)
{
	ps_witness_stop(&signals->witness);
	ps_closep(&signals->fd);
}

/* Adds what is pending to *CAME. Returns whether that was anything but news of a child. */
static bool collect(struct ps_signals *signals, sigset_t *came)
{
	struct signalfd_siginfo signal;
	bool any = false;

	while (read(signals->fd, &signal, sizeof(signal)) == sizeof(signal)) {
		int number = (int)signal.ssi_signo;

		if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
			signals->stop_signal = number;
		else if (number == SIGCONT)
			signals->stop_signal = 0;
		if (number != SIGCHLD)
			any = sigaddset(came, number) == 0;
	}
	return any;
}

/* The witness is asked after each look, so that it has heard of all that this process has. */
static void pass_on(struct ps_signals *signals, sigset_t *came, pid_t command)
{
	sigset_t group;

	sigemptyset(&group);
	usleep(GRACE_US);
	for (int round = 0; round == 0 || (collect(signals, came) && round < 100); round++) {
		sigset_t had = ps_witness_ask(&signals->witness);

		sigorset(&group, &group, &had);
	}
	for (int number = 1; number < NSIG; number++)
		if (sigismember(came, number) == 1 &&
		    (sigismember(&group, number) != 1 || getpgid(command) != getpgrp()))
			kill(command, number);
}

/* Takes the default action of a signal that may be blocked. */
static void suffer(int number)
{
	sigset_t one, before;

	sigemptyset(&one);
	sigaddset(&one, number);
	signal(number, SIG_DFL);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &one, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

bool ps_signals_read(struct ps_signals *signals, const struct ps_family *family)
{
	bool ends = false;
	sigset_t came;

	sigemptyset(&came);
	if (collect(signals, &came) && family->running)
		pass_on(signals, &came, family->root);
	/* A command may ignore Ctrl-Z, or first put its terminal right. */
	if (signals->stop_signal &&
	    (family->running ? family->stopped : sigismember(&came, signals->stop_signal))) {
		suffer(signals->stop_signal);
		signals->stop_signal = 0;
	}
	/* Many servers take SIGQUIT as a request, and go on. */
	for (size_t i = 0; i < PS_COUNT(endings); i++)
		ends |= sigismember(&came, endings[i]) &&
			(endings[i] != SIGQUIT || !family->running);
	return ends;
}

void ps_say_killed(pid_t pid, int signal)
{
	ps_say("process %d was killed by signal %d, SIG%s (%s)", (int)pid, signal,
	       sigabbrev_np(signal) ? sigabbrev_np(signal) : "RT", strsignal(signal));
}

int ps_exit_like(int status)
{
	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	/* A core of the tracer would mislead, and might take the place of the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	fflush(NULL);
	suffer(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}
