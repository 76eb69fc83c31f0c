/* The meter and the sampler as one source: the first times calls, and the second looks inside. */
#pragma once

#include "source/source.h"

extern const struct ps_source_type ps_paired_source;
