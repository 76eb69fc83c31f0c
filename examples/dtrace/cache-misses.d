/*
 * Which call sites miss the inline cache, and why?
 *
 * Usage: dtrace -p PID -s cache-misses.d
 *
 * Output:
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::inline-cache-miss
{
	@misses[copyinstr(arg5), copyinstr(arg1), copyinstr(arg2), (int)arg3] = count();
}

END
{
	printf("Inline cache misses:\n");
	printa("%@8d %-14s %-20s %s:%d\n", @misses);
}
