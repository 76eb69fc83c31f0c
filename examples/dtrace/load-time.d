/*
 * How long does each module take to load?
 *
 * Prints a line as each require, use or do ends: the time with the files that
 * it loaded in turn, then without them.
 *
 * Usage: dtrace -p PID -s load-time.d
 *
 * Output:
 *        18708 us      18708 us Broken.pm (failed)
 *           19 us         19 us Missing.pm (failed)
 *        30158 us      30158 us App/DB.pm
 *        63888 us      33729 us App.pm
 */

#pragma D option quiet
#pragma D option switchrate=10hz

self int level;
self uint64_t nested[int];

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

perl$target:::loading-file
{
	self->level++;
	self->nested[self->level] = 0;
	self->start[self->level] = timestamp;
}

perl$target:::load-done
/self->level/
{
	this->elapsed = timestamp - self->start[self->level];
	printf("%10d us %10d us %s%s\n", this->elapsed / 1000,
	    (this->elapsed - self->nested[self->level]) / 1000,
	    copyinstr(arg0), (int)arg1 ? " (failed)" : "");
	self->level--;
	self->nested[self->level] += this->elapsed;
}
