cmake_minimum_required(VERSION 3.25)
project(helpdesk CXX)

find_package(Tenon REQUIRED)
tenon_add_module(helpdesk SOURCES module.cpp contacts.cpp tickets.cpp)
set_target_properties(helpdesk PROPERTIES UNITY_BUILD ON)
