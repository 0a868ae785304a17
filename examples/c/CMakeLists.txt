# docs/c.md has the commands.
cmake_minimum_required(VERSION 3.18)
project(heat C)

find_program(KERNLIFT kernlift REQUIRED)
find_library(KERNLIFT_HOST kernlift_host REQUIRED)
find_path(KERNLIFT_INCLUDE kernlift_host.h HINTS "${CMAKE_CURRENT_SOURCE_DIR}/../../crates/kernlift-c/include" REQUIRED)
set(KERNLIFT_TARGETS cpu,sm_75,opencl CACHE STRING "What the kernel is built for")
find_package(MPI COMPONENTS C)

set(bundle "${CMAKE_CURRENT_BINARY_DIR}/diffuse.klb")
set(kernel "${CMAKE_CURRENT_SOURCE_DIR}/diffuse.c")
add_custom_command(
    OUTPUT "${bundle}"
    COMMAND "${KERNLIFT}" build "${kernel}" --map diffuse --target "${KERNLIFT_TARGETS}" -o "${bundle}"
    DEPENDS "${kernel}"
    VERBATIM)

add_executable(heat heat.c "${bundle}")
target_compile_definitions(heat PRIVATE "BUNDLE=\"${bundle}\"")
target_include_directories(heat PRIVATE "${KERNLIFT_INCLUDE}")
target_link_libraries(heat PRIVATE "${KERNLIFT_HOST}")
if(MPI_FOUND)
    target_compile_definitions(heat PRIVATE WITH_MPI)
    target_link_libraries(heat PRIVATE MPI::MPI_C)
endif()
