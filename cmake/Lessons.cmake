# The learners' own files are not part of the build: only the grader compiles them.

# Sets <variable> to the ids of the lessons in <course>.
function(clinic_find_lessons course variable)
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${course}/lessons" "${course}/lessons/*/lesson.yaml")
  list(TRANSFORM folders REPLACE "/lesson.yaml$" "")
  # A stray copy, such as "02-coalescing (1)", is no lesson. The grader refuses any other bad name.
  list(FILTER folders INCLUDE REGEX "^[0-9]+(-[a-z0-9]+)+$")
  set(ids "")
  foreach(id IN LISTS folders)
    string(REGEX MATCH "^[0-9]+-" number "${id}")
    set(same_number ${folders})
    list(FILTER same_number INCLUDE REGEX "^${number}")
    clinic_kernel_file(${id} kernel)
    if(same_number STREQUAL id OR EXISTS "${course}/lessons/${id}/${kernel}")
      list(APPEND ids ${id})
    endif()
  endforeach()
  set(${variable} ${ids} PARENT_SCOPE)
endfunction()

# Sets <variable> to the name of the file that a lesson's learner edits.
function(clinic_kernel_file id variable)
  string(REGEX REPLACE "^[0-9]+-" "" name "${id}")
  string(REPLACE "-" "_" name "${name}")
  set(${variable} "${name}.cu" PARENT_SCOPE)
endfunction()

# Builds a lesson's judge into <output>, beside copies of the files that it was built from, by which
# the grader knows a stale judge. A further argument names the lesson's private tests.
function(clinic_add_judge target lesson output)
  add_executable(${target} "${lesson}/test.cpp")
  set(name judge)
  if(ARGN)
    set(name private-judge)
    # One translation unit, so that private tests can call what test.cpp defines.
    set(both "${PROJECT_BINARY_DIR}/private/${target}.cpp")
    file(CONFIGURE OUTPUT "${both}" CONTENT "#include \"@lesson@/test.cpp\"\n#include \"@ARGN@\"\n" @ONLY)
    set_target_properties(${target} PROPERTIES SOURCES "${both}")
    target_include_directories(${target} PRIVATE "${lesson}")
  endif()
  target_link_libraries(${target} PRIVATE clinic_judge_main)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${output}")
  set(copied ${ARGN})
  if(NOT ARGN)
    set(copied "${lesson}/lesson.h" "${lesson}/test.cpp")
  endif()
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy ${copied} "${output}" VERBATIM)
endfunction()

# Builds a judge of the course, with any private tests that follow, and installs it if told to.
function(clinic_add_course_judge target lesson is_installed)
  cmake_path(GET lesson FILENAME id)
  clinic_add_judge(${target} "${lesson}" "${PROJECT_BINARY_DIR}/${CLINIC_HELPERS}/${id}" ${ARGN})
  # GoogleTest's headers are most of a judge's compile time.
  get_property(first_judge GLOBAL PROPERTY CLINIC_FIRST_JUDGE)
  if(first_judge)
    target_precompile_headers(${target} REUSE_FROM ${first_judge})
  else()
    set_property(GLOBAL PROPERTY CLINIC_FIRST_JUDGE ${target})
    target_precompile_headers(${target} PRIVATE [["judge/lesson_test.h"]])
  endif()
  add_dependencies(product ${target})
  if(is_installed)
    clinic_place(${target} "${CLINIC_HELPERS}/${id}")
    set_property(GLOBAL APPEND PROPERTY CLINIC_JUDGES "$<TARGET_FILE:${target}>")
    install(FILES "${lesson}/lesson.h" "${lesson}/test.cpp" ${ARGN} DESTINATION "${CLINIC_HELPERS}/${id}")
  endif()
endfunction()

# Adds the lessons of the project's own folder, or of the folder <part> in it.
function(clinic_add_lessons part is_installed)
  set(course "${PROJECT_SOURCE_DIR}${part}")
  set(installed "${CLINIC_COURSE}${part}")
  clinic_find_lessons("${course}" ids)
  file(GLOB all_private_tests CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/private/tests/*.cpp")
  foreach(id IN LISTS ids)
    set(lesson "${course}/lessons/${id}")
    clinic_add_course_judge(judge-${id} "${lesson}" ${is_installed})
    set(private_tests ${all_private_tests})
    list(FILTER private_tests INCLUDE REGEX "/${id}\\.cpp$")
    if(private_tests)
      clinic_add_course_judge(private-judge-${id} "${lesson}" ${CLINIC_INSTALL_PRIVATE} ${private_tests})
    endif()
    if(private_tests AND CLINIC_INSTALL_PRIVATE)
      install(FILES ${private_tests} DESTINATION "${CLINIC_COURSE}/private/tests")
    endif()

    # An installed course starts afresh, whatever this checkout's learner has written.
    clinic_kernel_file(${id} kernel)
    if(is_installed)
      install(DIRECTORY "${lesson}" DESTINATION "${installed}/lessons" FILES_MATCHING
              REGEX "/(README\\.md|baseline\\.cu|costs\\.json|lesson\\.(h|yaml)|test\\.cpp)$"
              REGEX "/experiments/|\\.(jpg|png|svg)$")
      install(FILES "${lesson}/baseline.cu" DESTINATION "${installed}/lessons/${id}" RENAME "${kernel}")
    endif()
  endforeach()
  if(is_installed AND EXISTS "${course}/solutions")
    install(DIRECTORY "${course}/solutions" DESTINATION "${installed}")
  endif()
endfunction()
