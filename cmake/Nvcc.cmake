# nvcc is called directly: CMake's CUDA language knows C++20 only from 3.25.
set(CLINIC_NVCC_WARNINGS -Wno-deprecated-gpu-targets -Xcompiler=-Wall,-Wextra)
if(CLINIC_WARNINGS_AS_ERRORS)
  list(APPEND CLINIC_NVCC_WARNINGS -Werror=all-warnings -Xcompiler=-Werror)
endif()
set(CLINIC_NVCC_FLAGS ${CLINIC_CCBIN} -std=c++20 -O3 --expt-relaxed-constexpr -Xcompiler=-fPIC
    ${CLINIC_NVCC_WARNINGS})

# Compiles <source> to <object> with further nvcc flags, one of which is -c or -cubin. The command
# is run through CLINIC_NVCC_LAUNCHER, if that is set.
function(clinic_nvcc source object)
  cmake_path(GET object PARENT_PATH folder)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE shown)
  # Ninja always rebuilds unless the depfile names the object, and nvcc does not escape its spaces.
  cmake_path(RELATIVE_PATH object BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE named)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${object}"
    COMMAND ${CLINIC_NVCC_LAUNCHER} "${CUDAToolkit_NVCC_EXECUTABLE}" ${CLINIC_NVCC_FLAGS} ${ARGN}
            "${source}" -MD -MF "${object}.d" -MT "${named}" -o "${object}"
    DEPENDS "${source}"
    DEPFILE "${object}.d"
    COMMENT "Compiling ${shown}"
    VERBATIM)
endfunction()
