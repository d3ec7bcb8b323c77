cmake_minimum_required(VERSION 3.25)
project(module-name CXX)

find_package(Tenon REQUIRED)
tenon_add_module(module-name SOURCES module.cpp PRECOMPILE)

if(BUILD_TESTING)
  enable_testing()
  tenon_add_module_test(module-name SOURCES module_test.cpp)
endif()
