#pragma once

#include "cli/cli.h"

extern const struct ps_command ps_stack_command;
