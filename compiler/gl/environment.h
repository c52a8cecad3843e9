#pragma once

#include "core/compiler_table.h"
#include "core/file.h"
#include "core/process.h"

namespace fossilstat::gl {

// In a worker, before it loads EGL: sets the variables that choose the row's driver and make it compile as it links.
// They are the same in every run, so they are no part of a run's settings. EGL reads the returned file.
FileDescriptor set_driver_variables(const CompilerRow& row);

// Throws Error when this worker, which was started with --icd, has loaded the system's driver in place of that one.
// A worker on kept copies has no --icd, and its identity must equal that of one that passed.
void expect_driver_of_icd(const Environment& environment);

}  // namespace fossilstat::gl
