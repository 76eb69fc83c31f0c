/*
 * Which method calls which, in what order?
 *
 * Each fiber (the fifth argument) is indented on its own. A call's indent is
 * kept under its depth, so a return lines up with its entry.
 *
 * Usage: dtrace -p PID -s method-flow.d
 *
 * Output:
 *   -> App#handle (method-flow.rb:13)
 *     -> Kernel#catch (method-flow.rb:15)
 *       -> App#check (method-flow.rb:9)
 *       <- App#check (method-flow.rb:10)
 *     <- Kernel#catch (method-flow.rb:15)
 *   <- App#handle (method-flow.rb:17)
 */

#pragma D option quiet
#pragma D option switchrate=10hz

self int level[unsigned long];
self int indent[unsigned long, int];

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

ruby$target:::method-entry,
ruby$target:::cmethod-entry
{
	printf("%*s-> %s%s%s (%s:%d)\n", self->level[arg4] * 2, "", copyinstr(arg0),
	    arg5 & 2 ? "." : "#", copyinstr(arg1), copyinstr(arg2), (int)arg3);
	self->indent[arg4, arg5 >> 8] = self->level[arg4];
	self->level[arg4]++;
}

ruby$target:::method-return,
ruby$target:::cmethod-return
{
	self->level[arg4] = self->indent[arg4, arg5 >> 8];
	self->indent[arg4, arg5 >> 8] = 0;
	printf("%*s<- %s%s%s (%s:%d)\n", self->level[arg4] * 2, "", copyinstr(arg0),
	    arg5 & 2 ? "." : "#", copyinstr(arg1), copyinstr(arg2), (int)arg3);
}
