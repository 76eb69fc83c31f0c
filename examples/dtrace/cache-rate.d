/*
 * How often does the inline cache answer?
 *
 * Usage: dtrace -p PID -s cache-rate.d
 *
 * Output:
 *   899 hits, 101 misses, hit rate 89.9%
 */

#pragma D option quiet

uint64_t hits, misses;

BEGIN
{
	printf("Tracing; Ctrl-C ends.\n");
}

/*
 * D cannot compute with an aggregation. Ruby's lock makes these plain counters
 * exact, unless several Ractors run at once.
 */
ruby$target:::inline-cache-hit
{
	hits++;
}

ruby$target:::inline-cache-miss
{
	misses++;
}

END
{
	this->rate = hits + misses ? hits * 1000 / (hits + misses) : 0;
	printf("%d hits, %d misses, hit rate %d.%d%%\n", hits, misses,
	    this->rate / 10, this->rate % 10);
}
