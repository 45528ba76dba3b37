cmake_minimum_required(VERSION 3.21)
project(ergmx_example LANGUAGES C)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

# Without this flag, counting shared partners is several times slower on x86-64.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mpopcnt HAVE_POPCNT)
add_compile_options($<$<BOOL:${HAVE_POPCNT}>:-mpopcnt>)

set(PACKAGE "${CMAKE_SOURCE_DIR}/src/ergmx_example")
add_custom_command(OUTPUT _kernels.c DEPENDS "${PACKAGE}/_kernels.pyx" VERBATIM
  COMMAND Python::Interpreter -m cython -3 "${PACKAGE}/_kernels.pyx" -o _kernels.c)
python_add_library(_kernels MODULE WITH_SOABI _kernels.c)
target_include_directories(_kernels PRIVATE "${PACKAGE}")
install(TARGETS _kernels DESTINATION ergmx_example)
