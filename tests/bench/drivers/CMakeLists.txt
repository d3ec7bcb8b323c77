find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_executable(bench_empty empty.cpp)
add_executable(bench_dlopen dlopen.cpp)
add_executable(bench_pass pass.cpp)

tenon_add_module(bench_module SOURCES module.cpp OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/modules/bench)

add_executable(bench_call call.cpp)
target_link_libraries(bench_call PRIVATE Tenon::runtime benchmark::benchmark)
tenon_precompile(bench_call)
target_compile_definitions(bench_call PRIVATE TENON_BUILD="${PROJECT_BINARY_DIR}")
