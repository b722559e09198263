# Adds the flags that make C and C++ code easy to profile. Include this after project(), or
# configure with -DCMAKE_PROJECT_INCLUDE=/path/to/perfrig.cmake. It needs CMake 3.15.
# -DPERF_CODE=shipped leaves out the flags that change the machine code.
include_guard(DIRECTORY)
set(PERF_CODE "$ENV{PERF_CODE}" CACHE STRING "shipped, or profiling (the default)")

function(perfrig_ask_compiler question language result)
  set(compiler "${CMAKE_${language}_COMPILER}")
  separate_arguments(arguments UNIX_COMMAND
    "${CMAKE_${language}_COMPILER_ARG1} ${CMAKE_${language}_FLAGS}")
  if(CMAKE_${language}_COMPILER_TARGET AND CMAKE_${language}_COMPILER_ID MATCHES Clang)
    list(APPEND arguments "--target=${CMAKE_${language}_COMPILER_TARGET}")
  endif()
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env "PERF_CODE=${PERF_CODE}"
      "${CMAKE_CURRENT_LIST_DIR}/compiler.sh" ${question} "${compiler}" ${arguments}
    OUTPUT_VARIABLE answer RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "perfrig: ${CMAKE_CURRENT_LIST_DIR}/compiler.sh failed: ${status}")
  endif()
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

function(perfrig_add_flags language)
  if(CMAKE_${language}_COMPILER_LOADED)
    perfrig_ask_compiler(cflags ${language} compile_flags)
    perfrig_ask_compiler(ldflags ${language} link_flags)
    add_compile_options("$<$<COMPILE_LANGUAGE:${language}>:${compile_flags}>")
    add_link_options(${link_flags})
  endif()
endfunction()

perfrig_add_flags(C)
perfrig_add_flags(CXX)
