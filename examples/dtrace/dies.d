/*
 * Where are exceptions thrown, caught or not?
 *
 * Each counts once, at the die or croak that first threw it.
 *
 * Usage: dtrace -p PID -s dies.d
 *
 * Output:
 *   Exceptions thrown:
 *          3 dies.pl:6 Illegal division by zero
 *         12 dies.pl:5 bad input
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::exception
{
	@dies[copyinstr(arg1), (int)arg2, copyinstr(arg0)] = count();
}

END
{
	printf("Exceptions thrown:\n");
	printa("%@8d %s:%d %s\n", @dies);
}
