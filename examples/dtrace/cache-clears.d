/*
 * Which lines invalidate cached methods?
 *
 * Usage: dtrace -p PID -s cache-clears.d
 *
 * Output:
 *   Method cache invalidations:
 *          1 Settings             timeout              cache-clears.rb:17
 *         20 Settings             timeout              cache-clears.rb:14
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::method-cache-clear
{
	@clears[copyinstr(arg0), copyinstr(arg3), copyinstr(arg1), (int)arg2] = count();
}

END
{
	printf("Method cache invalidations:\n");
	printa("%@8d %-20s %-20s %s:%d\n", @clears);
}
