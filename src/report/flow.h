/* Writes steps as they come, as text or as one JSON object. */
#pragma once

#include "model/step.h"
#include "report/report.h"

struct ps_flow_writer {
	FILE *out;
	bool json;
	uint64_t steps;
	uint32_t thread; /* of the last step */
	uint64_t fiber;
	FILE *outer; /* the outer frames so far, as JSON */
	char *outer_text;
	size_t outer_size;
};

void ps_flow_begin(struct ps_flow_writer *writer, const struct ps_recording *recording);
void ps_flow_step(struct ps_flow_writer *writer, const struct ps_step *step);
void ps_flow_end(struct ps_flow_writer *writer, const struct ps_recording *recording);
