find_package(nlohmann_json 3.11 REQUIRED GLOBAL)
find_package(tl-expected REQUIRED GLOBAL)

add_library(tenon_sdk INTERFACE)
add_library(Tenon::sdk ALIAS tenon_sdk)
target_include_directories(tenon_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tenon_sdk INTERFACE nlohmann_json::nlohmann_json tl::expected)

include(cmake/TenonModule.cmake)
