find_path(TENON_PROTOZERO_INCLUDE protozero/pbf_writer.hpp REQUIRED)
tenon_add_shipped_module(otel)
target_include_directories(otel SYSTEM PRIVATE ${TENON_PROTOZERO_INCLUDE})
