add_library(clinic_headers INTERFACE)
target_include_directories(clinic_headers INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(clinic_headers INTERFACE nlohmann_json::nlohmann_json Threads::Threads)

add_library(clinic_channel OBJECT protocol/channel.cpp protocol/shared_memory.cpp)
target_link_libraries(clinic_channel PUBLIC clinic_headers)

# Everything trusted is one shared library, so that each lesson's judge stays small. It does not
# link CUDA, and so starts on a machine with no driver.
add_library(clinic SHARED
  check/batch.cpp
  check/check.cpp
  check/gpu_turn.cpp
  check/installation.cpp
  check/judge_process.cpp
  check/sanitizer_log.cpp
  check/sanitizers.cpp
  check/shared_worker.cpp
  check/simulation.cpp
  check/station.cpp
  check/verify.cpp
  compile/compiler.cpp
  compile/diagnostics.cpp
  compile/toolkit.cpp
  course/calibration.cpp
  course/course.cpp
  course/lesson.cpp
  course/own_copy.cpp
  course/progress.cpp
  course/scaffold.cpp
  diagnose/arithmetic_rules.cpp
  diagnose/explanation.cpp
  diagnose/figures.cpp
  diagnose/memory_rules.cpp
  diagnose/ncu_output.cpp
  diagnose/parallelism_rules.cpp
  diagnose/profile.cpp
  diagnose/profiler.cpp
  diagnose/rules.cpp
  diagnose/simulated.cpp
  diagnose/suspects.cpp
  judge/buffer.cpp
  judge/cases.cpp
  judge/mismatches.cpp
  judge/race.cpp
  judge/serve_grader.cpp
  judge/trial.cpp
  judge/workbench.cpp
  protocol/remote_device.cpp
  report/access_picture.cpp
  report/charts.cpp
  report/console.cpp
  report/explanation_text.cpp
  report/html.cpp
  report/learner_report.cpp
  report/verdict_text.cpp
  sandbox/process.cpp
  sandbox/process_tree.cpp
  sandbox/sandbox.cpp
  score/score.cpp
  score/statistics.cpp
  score/status.cpp
  score/verdict.cpp
  support/file_lock.cpp
  support/files.cpp
  support/hash.cpp
  support/parallel.cpp
  support/text.cpp
  support/yaml.cpp)
# The reports' style sheet is compiled in, as a string.
file(READ report/page.css page_css)
file(CONFIGURE OUTPUT page_css.inc CONTENT [[R"css(@page_css@)css"]] @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.css)
target_include_directories(clinic PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(clinic PRIVATE CLINIC_VERSION="${PROJECT_VERSION}")
target_link_libraries(clinic
  PUBLIC clinic_headers fmt::fmt $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>
  PRIVATE clinic_channel OpenSSL::Crypto)
# GoogleTest has one registry of tests, so judges must share the library's copy of it.
target_link_libraries(clinic PRIVATE -Wl,--whole-archive GTest::gmock GTest::gtest
                                     -Wl,--no-whole-archive)
get_target_property(gtest_kind GTest::gtest TYPE)
if(gtest_kind STREQUAL "SHARED_LIBRARY")
  target_link_libraries(clinic INTERFACE GTest::gmock GTest::gtest)
endif()
target_include_directories(clinic SYSTEM
  INTERFACE $<TARGET_PROPERTY:GTest::gmock,INTERFACE_INCLUDE_DIRECTORIES>)
clinic_place(clinic "${CLINIC_LIBRARIES}")

add_library(clinic_judge_main OBJECT check/judge_main.cpp)
target_link_libraries(clinic_judge_main PUBLIC clinic)
target_include_directories(clinic_judge_main SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

# Apart from the shared library, so that no judge has to load libarchive.
add_library(clinic_class STATIC
  class/course_file.cpp
  class/overrides.cpp
  class/preflight.cpp
  class/progress.cpp
  class/records.cpp
  class/roster.cpp
  class/runner.cpp
  class/slurm.cpp
  class/table.cpp
  gradebook/class_report.cpp
  gradebook/draw_up.cpp
  gradebook/feedback.cpp
  gradebook/gradebook.cpp
  gradebook/likeness.cpp
  gradebook/publish.cpp
  gradebook/sheets.cpp
  gradebook/summary.cpp
  handout/handout.cpp
  intake/archive.cpp
  intake/blackboard.cpp
  intake/canvas.cpp
  intake/download.cpp
  intake/gradescope.cpp
  intake/layout.cpp
  intake/matching.cpp
  intake/moment.cpp
  intake/parcel.cpp)
target_link_libraries(clinic_class PUBLIC clinic PRIVATE LibArchive::LibArchive)

add_executable(grader
  cli/calibrate.cpp
  cli/check.cpp
  cli/class_appeal.cpp
  cli/class_grade.cpp
  cli/class_options.cpp
  cli/command_line.cpp
  cli/compare.cpp
  cli/context.cpp
  cli/doctor.cpp
  cli/explain.cpp
  cli/handout.cpp
  cli/hint.cpp
  cli/init.cpp
  cli/keyboard.cpp
  cli/list.cpp
  cli/main.cpp
  cli/new_lesson.cpp
  cli/pack.cpp
  cli/report.cpp
  cli/reset.cpp
  cli/run.cpp
  cli/verify.cpp
  cli/watch.cpp)
target_link_libraries(grader PRIVATE clinic_class CLI11::CLI11)
clinic_place(grader bin)
clinic_link_scaffold("${PROJECT_BINARY_DIR}")
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/scaffold")
  install(DIRECTORY scaffold DESTINATION "${CLINIC_HELPERS}")
endif()

# The worker links nothing of the judge's, and needs no library beyond CUDA's.
add_library(clinic_serving STATIC worker/modules.cpp worker/serve.cpp worker/trace.cpp)
target_link_libraries(clinic_serving PUBLIC clinic_headers ${CMAKE_DL_LIBS} PRIVATE clinic_channel)

set(cupti_places "${CUDAToolkit_BIN_DIR}/../extras/CUPTI" "${CUDAToolkit_LIBRARY_DIR}/..")
find_path(CLINIC_CUPTI_INCLUDE cupti.h HINTS ${cupti_places} ${CUDAToolkit_INCLUDE_DIRS}
          PATH_SUFFIXES include REQUIRED)
find_library(CLINIC_CUPTI cupti HINTS ${cupti_places} PATH_SUFFIXES lib64 lib REQUIRED)
clinic_nvcc("${CMAKE_CURRENT_SOURCE_DIR}/worker/kernels.cu" "${CMAKE_CURRENT_BINARY_DIR}/kernels.o"
            -arch=all-major "-I${CMAKE_CURRENT_SOURCE_DIR}")
add_executable(worker worker/cuda_worker.cpp worker/cupti_recorder.cpp
                      "${CMAKE_CURRENT_BINARY_DIR}/kernels.o")
target_include_directories(worker SYSTEM PRIVATE "${CLINIC_CUPTI_INCLUDE}")
target_link_libraries(worker PRIVATE clinic_serving CUDA::cudart "${CLINIC_CUPTI}")
clinic_place(worker "${CLINIC_HELPERS}")

add_library(clinic_simulator STATIC
  simulator/access.cpp
  simulator/block.cpp
  simulator/conversion_ops.cpp
  simulator/cooperation_ops.cpp
  simulator/counting.cpp
  simulator/decoder.cpp
  simulator/instruction.cpp
  simulator/integer_ops.cpp
  simulator/library_calls.cpp
  simulator/memory.cpp
  simulator/memory_ops.cpp
  simulator/program.cpp
  simulator/ptx.cpp
  simulator/races.cpp
  simulator/ranking.cpp
  simulator/real_ops.cpp
  simulator/scopes.cpp
  simulator/tokens.cpp)
target_link_libraries(clinic_simulator PUBLIC clinic_headers fmt::fmt)
target_include_directories(clinic_simulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
# Each instruction rounds once, and in the mode that it names.
target_compile_options(clinic_simulator PRIVATE -ffp-contract=off -frounding-math
                                                $<$<NOT:$<CONFIG:Debug>>:-O2>)

add_executable(simulator
  simulator/host.cpp
  simulator/imports.cpp
  simulator/runtime_launches.cpp
  simulator/runtime_memory.cpp
  simulator/runtime_queries.cpp
  simulator/simulator_worker.cpp)
target_link_libraries(simulator PRIVATE clinic_simulator clinic_serving)
target_link_options(simulator PRIVATE "LINKER:--export-dynamic-symbol=cuda*" "LINKER:--export-dynamic-symbol=__cuda*")
clinic_place(simulator "${CLINIC_HELPERS}")

add_dependencies(product grader worker simulator)
