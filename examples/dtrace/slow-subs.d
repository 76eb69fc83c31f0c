/*
 * Which calls take longer than a limit?
 *
 * Prints each such call as it returns.
 *
 * Usage: dtrace -p PID -s slow-subs.d MILLISECONDS
 *
 * Output:
 *        120 ms Time::HiRes::sleep (HiRes.c:0)
 *        120 ms main::query (slow-subs.pl:7)
 */

#pragma D option quiet
#pragma D option switchrate=10hz

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::sub-entry,
perl$target:::xs-entry
{
	self->start[arg4] = timestamp;
}

perl$target:::sub-return,
perl$target:::xs-return
/self->start[arg4] && timestamp - self->start[arg4] >= (uint64_t)$1 * 1000000/
{
	printf("%8d ms %s::%s (%s:%d)\n", (timestamp - self->start[arg4]) / 1000000,
	    copyinstr(arg3), copyinstr(arg0), copyinstr(arg1), (int)arg2);
}

perl$target:::sub-return,
perl$target:::xs-return
{
	self->start[arg4] = 0;
}
