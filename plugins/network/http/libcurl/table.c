#include "table.h"

#define TENON_CURL_ADDRESS(name) curl_##name,

__attribute__((visibility("default")))
const struct Libcurl tenon_libcurl = {TENON_CURL_FUNCTIONS(TENON_CURL_ADDRESS)};
