/*
 * Which lines throw work away, or do it over again?
 *
 * Patterns and evals are counted by line alone, since each may have a new source.
 *
 * It needs Ruby 3.1 or later.
 *
 * Usage: dtrace -p PID -s churn.ruby.d
 *
 * Output:
 *   Constant cache invalidations:
 *          1 churn.rb:19 LIMIT
 *   Compiled at run time:
 *          6 churn.rb:22 regex
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::method-cache-clear
{
	@methods[copyinstr(arg1), (int)arg2, copyinstr(arg3)] = count();
}

ruby$target:::constant-cache-clear
{
	@constants[copyinstr(arg1), (int)arg2, copyinstr(arg0)] = count();
}

ruby$target:::jit-invalidate
{
	@blocks[copyinstr(arg2), (int)arg3, copyinstr(arg0)] = sum(arg4);
}

ruby$target:::regex-compile
{
	@compiled[copyinstr(arg1), (int)arg2, "regex"] = count();
}

ruby$target:::eval-string
{
	@compiled[copyinstr(arg1), (int)arg2, "eval"] = count();
}

ruby$target:::raise
{
	@exceptions[copyinstr(arg1), (int)arg2, copyinstr(arg0)] = count();
}

END
{
	printf("Method cache invalidations:\n");
	printa("%@8d %s:%d %s\n", @methods);
	printf("Constant cache invalidations:\n");
	printa("%@8d %s:%d %s\n", @constants);
	printf("Blocks that YJIT threw away:\n");
	printa("%@8d %s:%d %s\n", @blocks);
	printf("Compiled at run time:\n");
	printa("%@8d %s:%d %s\n", @compiled);
	printf("Exceptions raised:\n");
	printa("%@8d %s:%d %s\n", @exceptions);
}
