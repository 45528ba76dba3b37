cmake_minimum_required(VERSION 3.21)
project(ergmx LANGUAGES C)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

include(CheckCCompilerFlag)
# The sampler's loops run a few times each, so vector set-up and calls to memset only cost time.
foreach(flag -mpopcnt -fno-math-errno -fno-tree-vectorize -fno-tree-loop-distribute-patterns)
  string(MAKE_C_IDENTIFIER "HAVE${flag}" accepted)
  check_c_compiler_flag(${flag} ${accepted})
  if(${accepted})
    add_compile_options(${flag})
  endif()
endforeach()

set(CORE "${CMAKE_SOURCE_DIR}/ergmx_core/src")
set(DIRECTIVES "language_level=3,boundscheck=False,wraparound=False,initializedcheck=False,cdivision=True")

# Builds every .pyx file under a package's folder as an extension module of that package.
function(cython_package folder)
  cmake_path(GET folder PARENT_PATH parent)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_SOURCE_DIR}/${parent}" "${folder}/*.pyx")
  foreach(source ${sources})
    set(pyx "${CMAKE_SOURCE_DIR}/${parent}/${source}")
    cmake_path(GET source STEM name)
    cmake_path(GET source PARENT_PATH package)
    string(MAKE_C_IDENTIFIER "${package}${name}" target)
    set(c "${CMAKE_BINARY_DIR}/${target}.c")
    add_custom_command(OUTPUT "${c}" DEPENDS "${pyx}" DEPFILE "${c}.dep" VERBATIM
      COMMAND Python::Interpreter -m cython -M -X "${DIRECTIVES}" -I "${CORE}" "${pyx}" -o "${c}")
    python_add_library(${target} MODULE WITH_SOABI "${c}")
    target_include_directories(${target} PRIVATE "${CORE}/ergmx_core")
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${package}")
    install(TARGETS ${target} DESTINATION "${package}")
  endforeach()
endfunction()

cython_package(ergmx_core/src/ergmx_core)
cython_package(ergmx_terms/src/ergmx_terms)
cython_package(plugins/ergmx_mle)
