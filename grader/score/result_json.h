#pragma once

#include "protocol/messages.h"
#include "score/result.h"

namespace clinic {

void to_json(Json& json, Status status);
void from_json(const Json& json, Status& status);

CLINIC_JSON(Failure, status, message)
CLINIC_JSON(Measurement, seconds, precision, samples)
CLINIC_JSON(Timing, size, bytes, operations, unit, instructions, learner, baseline, peers,
            copy_bytes_per_second, peak_operations_per_second, host_seconds, host_allowance,
            stolen_share, approximate, launches)
CLINIC_JSON(CaseCount, passed, failed, total)
CLINIC_JSON(Provenance, file, source_hash, lesson_hash, seed, grader_version, gpu, driver, toolkit,
            sandbox)
CLINIC_JSON(Result, lesson, status, score, points, speedup, target, message, star, calibrated,
            simulated, cases, sanitizers, sanitizer_tools, timing, notes, flags, warnings, output,
            provenance)

}  // namespace clinic
