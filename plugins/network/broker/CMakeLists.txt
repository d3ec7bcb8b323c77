find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS SSL)
find_package(Threads REQUIRED)

tenon_add_shipped_module(tenon-broker HOT LIBRARIES Boost::headers OpenSSL::SSL Threads::Threads)
target_include_directories(tenon-broker PRIVATE .)
# Only this file sees Beast, so an edit elsewhere does not compile it.
set_source_files_properties(protocol/http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
