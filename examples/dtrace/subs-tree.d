/*
 * Which sub calls which, in what order?
 *
 * Each call's indent is kept under its depth, so a return lines up with its
 * entry, and one whose entry came before the tracer starts at the margin.
 *
 * Usage: dtrace -p PID -s subs-tree.d
 *
 * Output:
 *   -> handle (subs-tree.pl:9)
 *     -> parse (subs-tree.pl:6)
 *       -> check (subs-tree.pl:5)
 *       <- check (subs-tree.pl:5)
 *     <- parse (subs-tree.pl:6)
 */

#pragma D option quiet
#pragma D option switchrate=10hz

self int level;
self int indent[int];

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::sub-entry,
perl$target:::xs-entry
{
	printf("%*s-> %s (%s:%d)\n", self->level * 2, "",
	    copyinstr(arg0), copyinstr(arg1), (int)arg2);
	self->indent[arg4] = self->level;
	self->level++;
}

perl$target:::sub-return,
perl$target:::xs-return
{
	self->level = self->indent[arg4];
	self->indent[arg4] = 0;
	printf("%*s<- %s (%s:%d)\n", self->level * 2, "",
	    copyinstr(arg0), copyinstr(arg1), (int)arg2);
}
