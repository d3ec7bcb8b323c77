# find_package(Tenon) gives
#
#   tenon_add_module(), tenon_add_module_test()   see TenonModule.cmake
#   Tenon::abi       the headers, for C
#   Tenon::sdk       the headers and what they need, where C++ is enabled
#   Tenon::runtime   a host inside your own program, where C++ is enabled
#   Tenon_PREFIX     where Tenon is installed
#
# All is found relative to this file, so it serves the build tree and a moved installation alike.

get_filename_component(Tenon_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET Tenon::abi)
  add_library(Tenon::abi INTERFACE IMPORTED)
  target_include_directories(Tenon::abi INTERFACE "${Tenon_PREFIX}/include")
  add_executable(Tenon::describe IMPORTED)
  set_target_properties(Tenon::describe PROPERTIES IMPORTED_LOCATION "${Tenon_PREFIX}/libexec/tenon/tenon-describe")
endif()

if(CMAKE_CXX_COMPILER_LOADED AND NOT TARGET Tenon::sdk)
  find_package(nlohmann_json 3.11 QUIET)
  find_package(tl-expected QUIET)
  if(NOT nlohmann_json_FOUND OR NOT tl-expected_FOUND)
    set(Tenon_FOUND FALSE)
    set(Tenon_NOT_FOUND_MESSAGE
        "C++ needs nlohmann_json 3.11 and tl-expected: apt install nlohmann-json3-dev libexpected-dev")
    return()
  endif()
  add_library(Tenon::sdk INTERFACE IMPORTED)
  target_link_libraries(Tenon::sdk INTERFACE Tenon::abi nlohmann_json::nlohmann_json tl::expected)
  target_compile_features(Tenon::sdk INTERFACE cxx_std_20)
  include("${CMAKE_CURRENT_LIST_DIR}/TenonRuntime.cmake")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/TenonModule.cmake")
