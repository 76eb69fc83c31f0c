/*
 * Which methods are called, and how often?
 *
 * Usage: dtrace -p PID -s methods.d
 *
 * Output:
 *   Methods called:
 *          1 Kernel#exit!
 *          7 Parser.parse
 *          7 String#upcase
 *        100 Parser#parse
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::method-entry,
ruby$target:::cmethod-entry
{
	@calls[copyinstr(arg0), arg5 & 2 ? "." : "#", copyinstr(arg1)] = count();
}

END
{
	printf("Methods called:\n");
	printa("%@8d %s%s%s\n", @calls);
}
