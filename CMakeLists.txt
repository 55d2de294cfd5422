cmake_minimum_required(VERSION 3.22)
project(KernelClinic VERSION 0.2.0 LANGUAGES CXX)

option(CLINIC_WARNINGS_AS_ERRORS "Fail the build on any warning" OFF)
option(CLINIC_SANITIZE "Build the host code with AddressSanitizer and UBSan" OFF)
option(CLINIC_INSTALL_PRIVATE "Put private/ into installed copies and packages" OFF)
option(CLINIC_TESTS "Build the project's own tests" ON)
set(CLINIC_BATCH_SIZE 0 CACHE STRING "The most files to compile as one; 0 compiles each alone")
set(CLINIC_ARCHITECTURES "75" CACHE STRING "What the tests compile every kernel for")
set(CLINIC_REFERENCE_ARCHITECTURES "" CACHE STRING "What they compile the references for as well")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Only the simulator and the lessons' references gain from more, and the first
# ./grade should not be a long wait.
add_compile_options($<$<CONFIG:Release>:-O1>)
# The compiler may then inline within the shared library, and need not keep what it has inlined.
add_compile_options(-fvisibility-inlines-hidden -fno-semantic-interposition)
# GCC is about 7% quicker if it collects no garbage until it has used this many KB.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1500000>)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
if(CLINIC_WARNINGS_AS_ERRORS)
  # Here, the handout's test can give its build the same command lines, which are then in the cache.
  string(APPEND CMAKE_CXX_FLAGS " -Werror")
endif()
include(cmake/BuildCache.cmake)
if(CLINIC_SANITIZE)
  # With sanitizers, GCC sees uninitialised values in <regex> that are not there.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1 -Og
                      -Wno-maybe-uninitialized)
  add_link_options(-fsanitize=address,undefined)
  add_library(clinic_sanitizer_options OBJECT grader/testing/sanitizer_options.cpp)
  link_libraries($<TARGET_OBJECTS:clinic_sanitizer_options>)
endif()

find_package(CUDAToolkit 12 REQUIRED)
include(cmake/HostCompiler.cmake)
find_package(Threads REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

include(cmake/Batches.cmake)
include(cmake/Layout.cmake)
include(cmake/JudgeHeaders.cmake)
include(cmake/Nvcc.cmake)
include(cmake/Lessons.cmake)

# All that ./grade needs; the default target adds the lessons' compiled tests, and our own.
add_custom_target(product)
add_subdirectory(grader)
clinic_compile_stock_tests()
clinic_install_lessons("")
if(CLINIC_INSTALL_PRIVATE)
  clinic_install_lessons(/private)
  install(DIRECTORY private/tests DESTINATION "${CLINIC_COURSE}/private" OPTIONAL
          FILES_MATCHING REGEX "\\.(cpp|h)$")
endif()
include(cmake/Install.cmake)
# A students' copy has nothing of what follows.
if(EXISTS "${PROJECT_SOURCE_DIR}/handout.json")
  return()
endif()
include(cmake/Originals.cmake)
include(cmake/HandoutSources.cmake)
include(cmake/Book.cmake)
include(cmake/Package.cmake)

if(CLINIC_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
endif()
