# The build folder has the shape of an installed copy, so the grader finds its parts the same way
# in both.
set(CLINIC_HELPERS libexec/kernel-clinic)
set(CLINIC_LIBRARIES lib/kernel-clinic)
set(CLINIC_COURSE share/kernel-clinic)

# Builds a program or library into <folder> of the build tree, and installs it there with any
# further install() options.
function(clinic_place target folder)
  file(RELATIVE_PATH to_libraries "/${folder}" "/${CLINIC_LIBRARIES}")
  set(search_path "$ORIGIN/${to_libraries}")
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}"
    INSTALL_RPATH "${search_path}")
  install(TARGETS ${target} DESTINATION "${folder}" ${ARGN})
  # Conda's compiler puts its environment ahead of INSTALL_RPATH, where it would hide our copies.
  install(CODE "file(RPATH_SET NEW_RPATH [[${search_path}]] FILE
    \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\")" ${ARGN})
endfunction()

# Unlike RUNPATH, RPATH also finds the libraries that the carried libraries need.
add_link_options(LINKER:--disable-new-dtags)

# Gives the installation at <prefix>, in the build tree, the files that new-lesson starts from.
function(clinic_link_scaffold prefix)
  file(MAKE_DIRECTORY "${prefix}/${CLINIC_HELPERS}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/grader/scaffold" "${prefix}/${CLINIC_HELPERS}/scaffold"
       SYMBOLIC)
endfunction()
