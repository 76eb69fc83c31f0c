/*
 * Which lines throw work away, or do it over again?
 *
 * Patterns and evals are counted by line alone, since each may have a new source.
 *
 * It needs Perl 5.36 or later.
 *
 * Usage: dtrace -p PID -s churn.perl.d
 *
 * Output:
 *   Method cache invalidations:
 *          1 churn.pl:9 Plugin
 *   Compiled at run time:
 *          6 churn.pl:10 regex
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::method-cache-clear
{
	@methods[copyinstr(arg2), (int)arg3, copyinstr(arg0)] = count();
}

perl$target:::regex-compile
{
	@compiled[copyinstr(arg1), (int)arg2, "regex"] = count();
}

perl$target:::eval-string
{
	@compiled[copyinstr(arg1), (int)arg2, "eval"] = count();
}

perl$target:::exception
{
	@exceptions[copyinstr(arg1), (int)arg2, copyinstr(arg0)] = count();
}

END
{
	printf("Method cache invalidations:\n");
	printa("%@8d %s:%d %s\n", @methods);
	printf("Compiled at run time:\n");
	printa("%@8d %s:%d %s\n", @compiled);
	printf("Exceptions thrown:\n");
	printa("%@8d %s:%d %s\n", @exceptions);
}
