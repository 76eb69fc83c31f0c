/*
 * Which subs make system calls, and which calls?
 *
 * The script keeps a stack of the running subs, indexed by depth. PERL is the
 * top level, and any sub that was already running when the tracer attached.
 *
 * Usage: dtrace -p PID -s syscalls.d
 *
 * Output:
 *   System calls:
 *         10 getppid          PERL                 -
 *         20 getppid          watch                syscalls.pl
 *         30 getppid          poll                 syscalls.pl
 *         65 rt_sigaction     PERL                 -
 */

#pragma D option quiet
#pragma D option dynvarsize=16m

self int top;

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::sub-entry,
perl$target:::xs-entry
{
	self->sub[(int)arg4] = copyinstr(arg0);
	self->file[(int)arg4] = copyinstr(arg1);
	self->top = arg4;
}

perl$target:::sub-return,
perl$target:::xs-return
{
	self->top = arg4 - 1;
}

syscall:::entry
/pid == $target/
{
	this->known = self->sub[self->top] != NULL;
	@syscalls[probefunc, this->known ? self->sub[self->top] : "PERL",
	    this->known ? self->file[self->top] : "-"] = count();
}

END
{
	printf("System calls:\n");
	printa("%@8d %-16s %-20s %s\n", @syscalls);
}
