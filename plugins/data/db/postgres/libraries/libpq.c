#include "libpq.h"

#define TENON_LIBPQ_ADDRESS(name) PQ##name,

__attribute__((visibility("default")))
const struct Libpq tenon_libpq = {TENON_LIBPQ_FUNCTIONS(TENON_LIBPQ_ADDRESS)};
