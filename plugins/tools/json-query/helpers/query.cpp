// Runs a jq program on JSON values. Stdin has the program and their text, each ended by a NUL, and stdout
// gets a result a line. The one argument holds jq's letters: s for --slurp, and n for --null-input.
//
// A program can loop for ever, fill the memory and import files. So this is a process of its own, without an
// environment.
#include "query.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/bare_process.hpp"

extern "C" {
#include <jq.h>
}

namespace {

using namespace tenon::json_query;

void report(void* /*context*/, jv message) {
  if (jv_get_kind(message) != JV_KIND_STRING) message = jv_dump_string(message, 0);
  std::fprintf(stderr, "%s\n", jv_string_value(message));
  jv_free(message);
}

/// Invalid at the end. Text that is no JSON ends the process, so that `try` cannot hide it.
jv parse_next(jv_parser* parser) {
  const jv value = jv_parser_next(parser);
  if (jv_is_valid(value) != 0 || jv_invalid_has_msg(jv_copy(value)) == 0) return value;
  report(nullptr, jv_invalid_get_msg(value));
  std::_Exit(input_failed);
}

struct Inputs {
  jv_parser* parser = nullptr;
  bool slurp = false;

  jv next() {
    if (parser == nullptr) return jv_invalid();
    jv value = parse_next(parser);
    if (slurp) {
      jv all = jv_array();
      for (; jv_is_valid(value) != 0; value = parse_next(parser)) all = jv_array_append(all, value);
      parser = nullptr;
      return all;
    }
    if (jv_is_valid(value) == 0) parser = nullptr;
    return value;
  }
};

int run_on(jq_state* jq, jv value) {
  static std::size_t printed = 0;
  jq_start(jq, value, 0);
  jv result = jq_next(jq);
  for (; jv_is_valid(result) != 0; result = jq_next(jq)) {
    const jv text = jv_dump_string(result, 0);
    std::puts(jv_string_value(text));
    printed += std::strlen(jv_string_value(text)) + 1;
    jv_free(text);
    if (printed > most_output_bytes) return query_failed;
  }
  const jv halting = jq_halted(jq) != 0 ? jq_get_error_message(jq) : jv_invalid();
  if (jv_is_valid(halting) == 0 && jv_invalid_has_msg(jv_copy(result)) == 0) return 0;
  report(nullptr, jv_is_valid(halting) != 0 ? halting : jv_invalid_get_msg(result));
  return query_failed;
}

int run(const char* program, const char* text, const char* letters) {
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
  Inputs inputs{jv_parser_new(0), std::strchr(letters, 's') != nullptr};
  jv_parser_set_buf(inputs.parser, text, static_cast<int>(std::strlen(text)), 0);
  jq_set_input_cb(jq, [](jq_state*, void* left) { return static_cast<Inputs*>(left)->next(); }, &inputs);
  if (jq_compile(jq, program) == 0) return query_failed;
  if (std::strchr(letters, 'n') != nullptr) return run_on(jq, jv_null());
  for (jv value = inputs.next(); jv_is_valid(value) != 0; value = inputs.next()) {
    if (const int status = run_on(jq, value); status != 0 || jq_halted(jq) != 0) return status;
  }
  return 0;
}

}  // namespace

int main(int count, char** words) {
  if (!tenon::strip_process()) {
    std::perror("seccomp");
    return 1;
  }
  std::array<char*, 2> parts{};
  for (char*& part : parts) {
    if (std::size_t size = 0; ::getdelim(&part, &size, '\0', stdin) < 0) return 1;
  }
  return run(parts[0], parts[1], count > 1 ? words[1] : "");
}
