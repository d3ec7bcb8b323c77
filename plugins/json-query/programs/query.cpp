// Runs a jq program on a value. Stdin has the two, with a NUL between, and stdout gets a result a line.
//
// A program can loop for ever, fill the memory and import files. So this is a process of its own, without an
// environment.
#include <array>
#include <cstdio>
#include <cstdlib>

#include "tenon/support/solitude.hpp"

extern "C" {
#include <jq.h>
}

namespace {

constexpr int query_failed = 5;

void report(void* /*context*/, jv message) {
  if (jv_get_kind(message) != JV_KIND_STRING) message = jv_dump_string(message, 0);
  std::fprintf(stderr, "%s\n", jv_string_value(message));
  jv_free(message);
}

int run(const char* program, const char* value) {
  jq_state* jq = jq_init();
  jq_set_error_cb(jq, report, nullptr);
  jq_set_nomem_handler(
      jq,
      [](void*) {
        std::fputs("it needs more than 1 GiB of memory\n", stderr);
        std::_Exit(query_failed);
      },
      nullptr);
  // libjq asserts that these are set once a program imports.
  jq_set_attr(jq, jv_string("JQ_LIBRARY_PATH"), jv_array());
  jq_set_attr(jq, jv_string("JQ_ORIGIN"), jv_string("/"));
  jq_set_attr(jq, jv_string("PROGRAM_ORIGIN"), jv_string("/"));
  jq_set_input_cb(jq, [](jq_state*, void*) { return jv_invalid(); }, nullptr);
  if (jq_compile(jq, program) == 0) return query_failed;
  jv result = jv_parse(value);
  if (jv_is_valid(result) != 0) {
    jq_start(jq, result, 0);
    while (jv_is_valid(result = jq_next(jq)) != 0) {
      const jv text = jv_dump_string(result, 0);
      std::puts(jv_string_value(text));
      jv_free(text);
    }
  }
  const jv halting = jq_halted(jq) != 0 ? jq_get_error_message(jq) : jv_invalid();
  if (jv_is_valid(halting) == 0 && jv_invalid_has_msg(jv_copy(result)) == 0) return 0;
  report(nullptr, jv_is_valid(halting) != 0 ? halting : jv_invalid_get_msg(result));
  return query_failed;
}

}  // namespace

int main() {
  if (!tenon::enter_solitude()) {
    std::perror("seccomp");
    return 1;
  }
  std::array<char*, 2> parts{};
  for (char*& part : parts) {
    if (std::size_t size = 0; ::getdelim(&part, &size, '\0', stdin) < 0) return 1;
  }
  return run(parts[0], parts[1]);
}
