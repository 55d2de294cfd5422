# The learners' own files are not part of the build: only the grader compiles them.

# Sets <variable> to the ids of the lessons in <course>.
function(clinic_find_lessons course variable)
  file(GLOB settings CONFIGURE_DEPENDS RELATIVE "${course}/lessons"
       "${course}/lessons/*/lesson.yaml")
  list(TRANSFORM settings REPLACE "/lesson.yaml$" "")
  set(${variable} ${settings} PARENT_SCOPE)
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
  cmake_path(GET lesson FILENAME id)
  if(ARGN)
    # One translation unit, so that private tests can call what test.cpp defines.
    set(both "${PROJECT_BINARY_DIR}/private/${target}.cpp")
    file(CONFIGURE OUTPUT "${both}" CONTENT "#include \"@lesson@/test.cpp\"\n#include \"@ARGN@\"\n" @ONLY)
    set_target_properties(${target} PROPERTIES SOURCES "${both}")
    target_include_directories(${target} PRIVATE "${lesson}")
  endif()
  target_link_libraries(${target} PRIVATE clinic_judge_main)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME judge RUNTIME_OUTPUT_DIRECTORY "${output}")
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${output}/${id}.cpp"
    COMMAND "${CMAKE_COMMAND}" -E copy "${lesson}/lesson.h" "${lesson}/test.cpp" ${ARGN} "${output}"
    VERBATIM)
endfunction()

# Adds the lessons of the project's own folder, or of the folder <part> in it.
function(clinic_add_lessons part)
  set(course "${PROJECT_SOURCE_DIR}${part}")
  set(installed "${CLINIC_COURSE}${part}")
  clinic_find_lessons("${course}" ids)
  file(GLOB all_private_tests CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/private/tests/*.cpp")
  foreach(id IN LISTS ids)
    set(lesson "${course}/lessons/${id}")
    set(private_tests ${all_private_tests})
    list(FILTER private_tests INCLUDE REGEX "/${id}\\.cpp$")
    clinic_add_judge(judge-${id} "${lesson}" "${PROJECT_BINARY_DIR}/${CLINIC_HELPERS}/${id}"
                     ${private_tests})
    # GoogleTest's headers are most of a judge's compile time.
    if(TARGET "${first_judge}")
      target_precompile_headers(judge-${id} REUSE_FROM ${first_judge})
    else()
      set(first_judge judge-${id})
      target_precompile_headers(judge-${id} PRIVATE [["judge/lesson_test.h"]])
    endif()
    clinic_place(judge-${id} "${CLINIC_HELPERS}/${id}")
    add_dependencies(product judge-${id})
    set_property(GLOBAL APPEND PROPERTY CLINIC_JUDGES "$<TARGET_FILE:judge-${id}>")
    install(FILES "${lesson}/lesson.h" "${lesson}/test.cpp" ${private_tests}
            DESTINATION "${CLINIC_HELPERS}/${id}")
    if(private_tests)
      install(FILES ${private_tests} DESTINATION "${CLINIC_COURSE}/private/tests")
    endif()

    # An installed course starts afresh, whatever this checkout's learner has written.
    clinic_kernel_file(${id} kernel)
    install(DIRECTORY "${lesson}" DESTINATION "${installed}/lessons" PATTERN "${kernel}" EXCLUDE)
    install(FILES "${lesson}/baseline.cu" DESTINATION "${installed}/lessons/${id}" RENAME "${kernel}")
  endforeach()
  if(EXISTS "${course}/solutions")
    install(DIRECTORY "${course}/solutions" DESTINATION "${installed}")
  endif()
endfunction()
