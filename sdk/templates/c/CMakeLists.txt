cmake_minimum_required(VERSION 3.25)
project(module-name C)

find_package(Tenon REQUIRED)
tenon_add_module(module-name SOURCES module.c)

if(BUILD_TESTING)
  enable_testing()
  tenon_add_module_test(module-name SOURCES module_test.c module.c)
endif()
