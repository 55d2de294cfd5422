include(GoogleTest)
set(testing "${PROJECT_SOURCE_DIR}/grader/testing")

# A second installation, in host/, whose worker needs no GPU.
set(host "${PROJECT_BINARY_DIR}/host")
add_executable(host-worker "${testing}/host_worker.cpp")
target_link_libraries(host-worker PRIVATE clinic_serving)
target_compile_definitions(host-worker PRIVATE CLINIC_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
set_target_properties(host-worker PROPERTIES
  OUTPUT_NAME worker RUNTIME_OUTPUT_DIRECTORY "${host}/${CLINIC_HELPERS}")
clinic_compile_tests(host-lesson-tests "${testing}/course/lessons/01-scale" "${host}")
clinic_link_scaffold("${host}")
foreach(part IN ITEMS handout-sources.tar include judge simulator timeline-recorder.so)
  file(CREATE_LINK "${PROJECT_BINARY_DIR}/${CLINIC_HELPERS}/${part}" "${host}/${CLINIC_HELPERS}/${part}" SYMBOLIC)
endforeach()
set(scaffold "${PROJECT_SOURCE_DIR}/grader/scaffold")
clinic_compile_tests(scaffold-tests "${scaffold}/lesson" "${PROJECT_BINARY_DIR}/scaffold")

# Gives the lint a command for a lesson's test.cpp that only the grader compiles.
function(clinic_lint_tests target lesson)
  clinic_compile_tests(${target} "${lesson}" "${PROJECT_BINARY_DIR}/scaffold")
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()

clinic_lint_tests(narrow-lesson-tests "${testing}/narrow_lesson")
clinic_lint_tests(released-lesson-tests "${testing}/released/0.1/lessons/01-fill-the-gpu")
add_custom_command(OUTPUT "${host}/bin/grader"
  COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:grader> "${host}/bin/grader"
  DEPENDS grader VERBATIM)
add_custom_target(host-grader ALL DEPENDS "${host}/bin/grader")

add_library(clinic_workspace STATIC "${testing}/workspace.cpp")
target_link_libraries(clinic_workspace PUBLIC clinic)

# So that the lint has a command for this file.
if(NOT CLINIC_SANITIZE)
  add_library(clinic_sanitizer_options OBJECT EXCLUDE_FROM_ALL "${testing}/sanitizer_options.cpp")
endif()

add_library(clinic_test_main OBJECT "${testing}/main.cpp")
target_link_libraries(clinic_test_main PRIVATE clinic)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/grader/*_test.cpp")
list(FILTER test_sources EXCLUDE REGEX "/gpu_test\\.cpp$")
add_executable(host-tests ${test_sources})
file(GLOB_RECURSE gpu_test_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/grader/*/gpu_test.cpp")
add_executable(gpu-tests ${gpu_test_sources})
set(benchmark "${PROJECT_SOURCE_DIR}/grader/benchmark")
file(GLOB benchmark_sources CONFIGURE_DEPENDS "${benchmark}/*.cpp")
list(FILTER benchmark_sources EXCLUDE REGEX "_test\\.cpp$")
list(FILTER benchmark_sources EXCLUDE REGEX "/(code_tokens|mutation|mutant_choice)\\.cpp$")
add_library(clinic_mutation STATIC
  "${benchmark}/code_tokens.cpp" "${benchmark}/mutation.cpp" "${benchmark}/mutant_choice.cpp")
target_link_libraries(clinic_mutation PUBLIC clinic)
add_executable(grader-benchmark ${benchmark_sources})
target_link_libraries(grader-benchmark PRIVATE clinic_mutation)
target_link_libraries(host-tests PRIVATE clinic_mutation)
target_link_libraries(host-tests PRIVATE clinic_workspace clinic_serving clinic_class clinic_simulator
                                         ICU::uc)
target_link_libraries(gpu-tests PRIVATE clinic_workspace)
target_link_libraries(grader-benchmark PRIVATE clinic_workspace clinic_class CLI11::CLI11)
foreach(target IN ITEMS host-tests gpu-tests)
  target_link_libraries(${target} PRIVATE clinic_test_main)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
# No learner waits for these, and smaller batches are quicker to compile again.
math(EXPR CLINIC_BATCH_SIZE "(${CLINIC_BATCH_SIZE} + 2) / 3")
clinic_batch(host-tests)
clinic_batch(gpu-tests)
clinic_batch(grader-benchmark)
target_compile_options(grader-benchmark PRIVATE -O0)
set_target_properties(host-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# `cmake --install --component gpu-tests` adds these two, to run on a node that cannot build.
foreach(target IN ITEMS gpu-tests grader-benchmark)
  clinic_place(${target} bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)
endforeach()

add_custom_target(host-tests-and-programs)
add_dependencies(host-tests-and-programs product lesson-tests host-tests host-grader host-worker host-lesson-tests)

foreach(name IN ITEMS h100 h200-corpus h200-starters)
  set(recorded "${PROJECT_SOURCE_DIR}/grader/explain/collect/fixtures/${name}.tar.xz")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${recorded}")
  file(ARCHIVE_EXTRACT INPUT "${recorded}" DESTINATION "${PROJECT_BINARY_DIR}/fixtures")
endforeach()

set(discovery WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES)
gtest_discover_tests(host-tests ${discovery} PROPERTIES LABELS host)
gtest_discover_tests(gpu-tests ${discovery} PROPERTIES LABELS gpu RUN_SERIAL ON)

add_test(NAME Packages.StandOnTheirOwn
  COMMAND "${testing}/install_test.sh" "${CMAKE_CPACK_COMMAND}" "${PROJECT_BINARY_DIR}")

add_test(NAME Folders.DependOneWay COMMAND "${testing}/layers_test.sh"
         WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
add_test(NAME Handouts.BuildAndGrade COMMAND "${testing}/handout_test.sh" "${host}")
set_tests_properties(Handouts.BuildAndGrade PROPERTIES ENVIRONMENT "CXXFLAGS=${CMAKE_CXX_FLAGS}")
add_test(NAME SetUp.TriesNvccFirst COMMAND "${testing}/set_up_test.sh" "${CMAKE_COMMAND}"
         "${CUDAToolkit_NVCC_EXECUTABLE}" "${handout_sources}" "${CMAKE_CXX_COMPILER}")
add_test(NAME Slurm.GradesAClass COMMAND "${testing}/slurm_test.sh" "${host}")
set_tests_properties(Slurm.GradesAClass PROPERTIES SKIP_RETURN_CODE 77)

# Every kernel of the course and the tests must compile, whether or not it can run here.
set(objects "")
if(CLINIC_BUILD_CACHE)
  set(CLINIC_NVCC_LAUNCHER "${PROJECT_SOURCE_DIR}/.ci/compile-kernel" "${CLINIC_BUILD_CACHE}")
endif()

# Compiles the files that follow for each architecture, with <phase> -c, or -cubin for the device
# code alone, which takes a third of the time.
function(clinic_compile_kernels lesson phase architectures)
  foreach(source IN LISTS ARGN)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
    set(lambdas "")
    if(name MATCHES "/libraries/|/thrust\\.cu$")
      set(lambdas --extended-lambda)
    endif()
    foreach(asked IN LISTS architectures)
      clinic_fit_architecture("${lesson}" ${asked} architecture)
      set(object "${PROJECT_BINARY_DIR}/kernels/${name}.${asked}.out")
      clinic_nvcc("${source}" "${object}" ${phase} ${architecture} ${lambdas} "-I${lesson}")
      list(APPEND objects "${object}")
    endforeach()
  endforeach()
  set(objects "${objects}" PARENT_SCOPE)
endfunction()

# A kernel's host code is compiled once, with the last architecture.
function(clinic_compile_whole_kernels lesson)
  set(others ${CLINIC_ARCHITECTURES})
  list(POP_BACK others last)
  clinic_compile_kernels("${lesson}" -c ${last} ${ARGN})
  clinic_compile_kernels("${lesson}" -cubin "${others}" ${ARGN})
  set(objects "${objects}" PARENT_SCOPE)
endfunction()

# `verify --cpu` compiles a lesson's own kernels whole, for sm_90, and is given the same warnings.
set(beside_verify ${CLINIC_ARCHITECTURES})
list(REMOVE_ITEM beside_verify 90)
list(JOIN CLINIC_NVCC_WARNINGS " " warnings)
set(test_cache "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")

# `verify` uses every core, and the simulator gives up after a fixed time. So several at once could
# fail a right kernel.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
function(clinic_verify_on_simulator course id)
  add_test(NAME simulated.${id} COMMAND grader verify ${id} --cpu --seed 1 WORKING_DIRECTORY "${course}")
  set_tests_properties(simulated.${id} PROPERTIES
    PROCESSORS ${cores}
    ENVIRONMENT "${test_cache}"
    ENVIRONMENT_MODIFICATION "NVCC_PREPEND_FLAGS=string_append: ${warnings}")
endfunction()

clinic_find_lessons("${PROJECT_SOURCE_DIR}" ids)
foreach(id IN LISTS ids)
  set(lesson "${PROJECT_SOURCE_DIR}/lessons/${id}")
  set(solution "${PROJECT_SOURCE_DIR}/solutions/${id}")
  clinic_kernel_file(${id} kernel)
  file(GLOB reference CONFIGURE_DEPENDS "${solution}/${kernel}")
  file(GLOB verified CONFIGURE_DEPENDS "${solution}/variants/*.cu" "${solution}/wrong/*.cu")
  list(APPEND verified "${lesson}/baseline.cu" ${reference})
  file(GLOB others CONFIGURE_DEPENDS "${solution}/*.cu" "${solution}/*/*.cu"
       "${testing}/kernels/${id}/*.cu" "${lesson}/experiments/*.cu" "${benchmark}/libraries/${id}/*.cu")
  list(REMOVE_ITEM others ${verified})
  # The host tests compile the kernels that say what the simulator must make of them.
  foreach(source IN LISTS others)
    file(STRINGS "${source}" simulated REGEX "^// simulator:")
    if(simulated AND source MATCHES "/testing/kernels/")
      list(REMOVE_ITEM others "${source}")
    endif()
  endforeach()
  foreach(library IN ITEMS cublas cusparse)
    if(NOT TARGET CUDA::${library})
      list(FILTER others EXCLUDE REGEX "/${library}[a-z0-9_]*\\.cu$")
    endif()
  endforeach()
  clinic_compile_kernels("${lesson}" -cubin "${beside_verify}" ${verified})
  clinic_compile_kernels("${lesson}" -cubin "${CLINIC_REFERENCE_ARCHITECTURES}" ${reference})
  clinic_compile_whole_kernels("${lesson}" ${others})

  add_test(NAME lesson.${id} COMMAND judge ${id} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(lesson.${id} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 ENVIRONMENT "${test_cache}")
  # The simulator does not run the instructions that only sm_90a has.
  clinic_fit_architecture("${lesson}" 90 architecture)
  if(architecture MATCHES "a$")
    clinic_compile_kernels("${lesson}" -c 90 ${verified})
  else()
    clinic_verify_on_simulator("${PROJECT_SOURCE_DIR}" ${id})
  endif()
  file(STRINGS "${lesson}/test.cpp" facts REGEX "^TEST\\(Facts,")
  if(facts)
    add_test(NAME facts.${id} COMMAND judge ${id} --facts WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(facts.${id} PROPERTIES LABELS host ENVIRONMENT "${test_cache}")
  endif()
endforeach()

clinic_compile_whole_kernels("${benchmark}" "${benchmark}/ceilings.cu")
file(GLOB_RECURSE programs CONFIGURE_DEPENDS "${benchmark}/corpus/*.cu" "${testing}/programs/*.cu"
     "${PROJECT_SOURCE_DIR}/examples/timing.cu")
clinic_compile_kernels("${benchmark}" -cubin 90 ${programs})
file(GLOB simulated_kernels CONFIGURE_DEPENDS "${testing}/simulated/*.cu")
clinic_compile_whole_kernels("${PROJECT_SOURCE_DIR}/lessons/01-fill-the-gpu" ${simulated_kernels})
file(GLOB_RECURSE scaffold_kernels CONFIGURE_DEPENDS "${scaffold}/*.cu")
clinic_compile_whole_kernels("${scaffold}/lesson" ${scaffold_kernels})
add_custom_target(kernels ALL DEPENDS ${objects})
