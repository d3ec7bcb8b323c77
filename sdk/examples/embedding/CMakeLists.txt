cmake_minimum_required(VERSION 3.25)
project(embedding CXX)

find_package(Tenon REQUIRED)
add_executable(embedding main.cpp)
target_link_libraries(embedding PRIVATE Tenon::runtime)
target_compile_definitions(embedding PRIVATE "TENON_PREFIX=\"${Tenon_PREFIX}\"")
