# What a lesson's test.cpp includes. An installation carries these, and compiles a lesson's tests
# against them when they are first needed.
set(headers
    base/support/parallel.h run/protocol/cause.h run/protocol/counts.h run/protocol/device.h
    run/protocol/pattern.h grade/result/status.h grade/judge/benchmark.h grade/judge/buffer.h
    grade/judge/gpu.h grade/judge/lesson_test.h grade/judge/mismatches.h grade/judge/problem_run.h
    grade/judge/product_check.h grade/judge/worker_session.h)
set(CLINIC_JUDGE_HEADERS "${PROJECT_BINARY_DIR}/${CLINIC_HELPERS}/include")

set(hashes "${PROJECT_VERSION} ${GTest_VERSION}")
foreach(header IN LISTS headers)
  string(REGEX REPLACE "^[a-z]+/(.*)" "\\1" included_as "${header}")
  configure_file("grader/${header}" "${CLINIC_JUDGE_HEADERS}/${included_as}" COPYONLY)
  file(SHA256 "${PROJECT_SOURCE_DIR}/grader/${header}" hash)
  string(APPEND hashes " ${hash}")
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING "${hash}" 0 12 CLINIC_JUDGE_HEADERS_VERSION)

get_target_property(places GTest::gmock INTERFACE_INCLUDE_DIRECTORIES)
find_path(CLINIC_GMOCK_INCLUDE gmock/gmock.h HINTS ${places} REQUIRED)
file(COPY "${CLINIC_GMOCK_INCLUDE}/gmock" "${CLINIC_GMOCK_INCLUDE}/gtest"
     DESTINATION "${CLINIC_JUDGE_HEADERS}" NO_SOURCE_PERMISSIONS)
install(DIRECTORY "${CLINIC_JUDGE_HEADERS}" DESTINATION "${CLINIC_HELPERS}")
