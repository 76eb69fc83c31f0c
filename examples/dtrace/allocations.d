/*
 * Which classes are objects allocated from?
 *
 * Ruby has a probe for Class#new and allocate, and one for each of four core
 * types. Array.new fires both, hence two tables. Objects that C code makes
 * directly (Proc, Range, MatchData) and some copies of strings fire neither.
 *
 * Usage: dtrace -p PID -s allocations.d
 *
 * Output:
 *   Objects from new and allocate:
 *        100 Order
 *        200 Item
 *   Core types:
 *         30 Hash
 *         70 Array
 */

#pragma D option quiet

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::object-create
{
	@objects[copyinstr(arg0)] = count();
}

ruby$target:::array-create { @core["Array"] = count(); }
ruby$target:::hash-create { @core["Hash"] = count(); }
ruby$target:::string-create { @core["String"] = count(); }
ruby$target:::symbol-create { @core["Symbol"] = count(); }

END
{
	printf("Objects from new and allocate:\n");
	printa("%@8d %s\n", @objects);
	printf("Core types:\n");
	printa("%@8d %s\n", @core);
}
