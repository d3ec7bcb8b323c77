#include "libedit.h"

__attribute__((visibility("default"))) const struct Libedit tenon_libedit = {
    el_end, el_get,    el_gets,       el_init, el_insertstr, el_line,     el_push,     el_reset,
    el_set, el_source, el_winsertstr, el_wset, history,      history_end, history_init};
