/*
 * Which lines made the objects that are still alive?
 *
 * An object counts at its latest bless, if that was seen. Those that last until
 * global destruction stay counted. The main program's lexicals are freed before
 * that, so to see what they hold, end the trace while the program runs.
 *
 * It needs Perl 5.36 or later.
 *
 * Usage: dtrace -p PID -s live-objects.perl.d
 *
 * Output:
 *   Live objects:
 *          0 Draft                live-objects.pl:10
 *         30 Session              live-objects.pl:9
 */

#pragma D option quiet
#pragma D option dynvarsize=32m

int seen[int64_t];
string classes[int64_t];
string files[int64_t];
int lines[int64_t];
self int ending;

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::bless
/seen[arg3]/
{
	@live[classes[arg3], files[arg3], lines[arg3]] = sum(-1);
}

perl$target:::bless
{
	seen[arg3] = 1;
	classes[arg3] = copyinstr(arg0);
	files[arg3] = copyinstr(arg1);
	lines[arg3] = (int)arg2;
	@live[classes[arg3], files[arg3], lines[arg3]] = sum(1);
}

perl$target:::object-free
/seen[arg1] && !self->ending/
{
	@live[classes[arg1], files[arg1], lines[arg1]] = sum(-1);
	seen[arg1] = 0;
	classes[arg1] = NULL;
	files[arg1] = NULL;
	lines[arg1] = 0;
}

perl$target:::phase-change
/"DESTRUCT" == copyinstr(arg0)/
{
	self->ending = 1;
}

END
{
	printf("Live objects:\n");
	printa("%@8d %-20s %s:%d\n", @live);
}
