# `cpack` in the build folder wraps an installed copy as a tarball and a .deb.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME kernel-clinic)
set(CPACK_PACKAGE_FILE_NAME "kernel-clinic-${PROJECT_VERSION}-cuda${CUDAToolkit_VERSION_MAJOR}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "Kernel Clinic developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CUDA performance course with a grader")
set(CPACK_PACKAGE_DESCRIPTION
    "Each lesson is a correct but slow kernel to cure. Start with: grader init course
It needs CUDA Toolkit ${CUDAToolkit_VERSION_MAJOR}, from NVIDIA or from anywhere else.")
set(CPACK_STRIP_FILES ON)

# Every other library is carried along.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
string(REGEX MATCH "^[0-9]+" gcc "${CMAKE_CXX_COMPILER_VERSION}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libstdc++6 (>= ${gcc}), g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS bubblewrap)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
include(CPack)
