/*
 * Where are exceptions thrown, caught or not?
 *
 * Usage: dtrace -p PID -s dies.d
 *
 * Output:
 *   Exceptions thrown:
 *          3 dies.pl:6
 *         12 dies.pl:5
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::die
{
	@dies[copyinstr(arg1), (int)arg2] = count();
}

END
{
	printf("Exceptions thrown:\n");
	printa("%@8d %s:%d\n", @dies);
}
