find_package(CURL 7.87 REQUIRED)

tenon_add_shipped_module(http LIBRARIES CURL::libcurl)
