/* What the line editor uses of libedit. */
#ifndef TENON_RUNS_LIBEDIT_H
#define TENON_RUNS_LIBEDIT_H

#include <histedit.h>

struct Libedit {
  __typeof__(el_end)* end;
  __typeof__(el_get)* get;
  __typeof__(el_gets)* gets;
  __typeof__(el_init)* init;
  __typeof__(el_insertstr)* insertstr;
  __typeof__(el_line)* line;
  __typeof__(el_push)* push;
  __typeof__(el_reset)* reset;
  __typeof__(el_set)* set;
  __typeof__(el_source)* source;
  __typeof__(el_winsertstr)* winsertstr;
  __typeof__(el_wset)* wset;
  __typeof__(history)* use_history;
  __typeof__(history_end)* end_history;
  __typeof__(history_init)* init_history;
};

#endif
