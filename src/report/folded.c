/* A line for each stack, as flamegraph.pl and speedscope read them. */
#include "report/report.h"

#include <inttypes.h>

#include "report/graph.h"

static void write_frame(FILE *out, const char *name)
{
	for (; *name; name++) {
		if (*name == ';')
			fputs("\\x3b", out);
		else
			putc_unlocked(*name, out);
	}
}

void ps_write_folded(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	PS_AUTO_RECORDING struct ps_recording graph = {0};
	enum ps_metric weight = ps_graph_make(recording, view, false, &graph).items[0];
	uint64_t frames[PS_GRAPH_DEPTH];

	for (size_t i = 0; i < graph.path_count; i++) {
		if (!ps_value(&graph, i, weight))
			continue;
		for (size_t depth = ps_graph_stack(&graph, i, frames); depth--;) {
			write_frame(out, graph.functions[graph.paths[frames[depth]].function].name);
			putc_unlocked(depth ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", ps_value(&graph, i, weight));
	}
}
