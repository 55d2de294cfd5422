# What `grader handout` makes a students' copy from: all that ./grade needs to build, and the manual.
# The tests and benchmarks stay out, since they hold cured kernels.
file(GLOB kit CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     cmake/* docs/*.md grader/CMakeLists.txt grader/*/*.cpp grader/*/*.h grader/*/*.css grader/*/*.cu)
list(FILTER kit EXCLUDE REGEX
     "_test\\.cpp$|^grader/(testing|benchmark)/|^cmake/(Book|Kit|Package|Tests)|^docs/references")
list(APPEND kit .clangd .gitignore CHANGELOG.md CMakeLists.txt CMakePresets.json LICENSE
                environment.yml grade
                grader/handout/README.md)

set(kit_file "${PROJECT_BINARY_DIR}/${CLINIC_HELPERS}/kit.tar")
add_custom_command(OUTPUT "${kit_file}"
  COMMAND "${CMAKE_COMMAND}" -E tar cf "${kit_file}" ${kit}
  DEPENDS ${kit} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
add_custom_target(kit ALL DEPENDS "${kit_file}")
add_dependencies(product kit)
install(FILES "${kit_file}" DESTINATION "${CLINIC_HELPERS}")
