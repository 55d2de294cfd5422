# The course book. Doxygen is looked for only when it is built.
set(book "${PROJECT_BINARY_DIR}/book-source")
clinic_find_lessons("${PROJECT_SOURCE_DIR}" ids)
foreach(part IN ITEMS lessons solutions)
  list(TRANSFORM ids REPLACE "(.+)" "- @subpage ${part}-\\1\n" OUTPUT_VARIABLE entries)
  list(JOIN entries "" ${part})
endforeach()
configure_file(docs/book/contents.dox.in "${book}/contents.dox" @ONLY)

add_custom_target(docs
  COMMAND "${CMAKE_COMMAND}" -E env "BUILD=${PROJECT_BINARY_DIR}" "VERSION=${PROJECT_VERSION}"
          doxygen docs/book/Doxyfile
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Writing build/book/index.html"
  VERBATIM)
