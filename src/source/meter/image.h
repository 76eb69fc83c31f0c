/* Adds what one process's meter has counted to a recording. */
#pragma once

#include "model/merge.h"
#include "source/meter/copy.h"
#include "source/meter/reading.h"

void ps_image_read(const struct ps_extent *extent, const struct ps_image_reading *reading,
		   struct ps_merger *merger);
