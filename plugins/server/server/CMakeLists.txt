find_package(Boost 1.81 REQUIRED)
find_package(Threads REQUIRED)

tenon_add_shipped_module(server HOT LIBRARIES Boost::headers Threads::Threads)
target_include_directories(server PRIVATE .)
# One thread runs the loop, and a mutex orders what others post to it. ThreadSanitizer cannot follow fences.
target_compile_definitions(server PRIVATE BOOST_ASIO_DISABLE_FENCED_BLOCK)
# Only net/ sees Beast and Asio, so an edit elsewhere does not compile them.
file(GLOB net CONFIGURE_DEPENDS net/*.cpp)
file(GLOB rest CONFIGURE_DEPENDS *.cpp road/*.cpp)
set_target_properties(server PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${net} PROPERTIES UNITY_GROUP net)
set_source_files_properties(${rest} PROPERTIES UNITY_GROUP rest)
