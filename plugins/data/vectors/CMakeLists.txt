find_package(Boost 1.81 REQUIRED)

tenon_add_shipped_module(vectors HOT LIBRARIES Boost::headers)
