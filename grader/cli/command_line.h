#pragma once

#include "cli/commands.h"

namespace clinic {

/// Parses the arguments, and runs the command that they name. Throws InputError for bad usage.
Exit obey_command_line(int argc, char** argv);

}  // namespace clinic
