/* A module that sees version 1's header alone, and uses each function of the host. */
#include <stdlib.h>
#include <string.h>

#include "tenon/abi.h"

static tenon_bytes text(const char* letters) {
  return (tenon_bytes){letters, strlen(letters)};
}

static int is(tenon_bytes given, const char* letters) {
  return given.size == strlen(letters) && memcmp(given.data, letters, given.size) == 0;
}

/* A call whose result is that of something else. */
typedef struct {
  const tenon_host* host;
  tenon_call call;
} relay;

static void pass_on(void* context, tenon_status status, const tenon_payload* outcome) {
  const relay* to = context;
  to->host->finish(to->host, to->call, status, outcome);
}

static void pass_on_and_free(void* context, tenon_status status, const tenon_payload* outcome) {
  pass_on(context, status, outcome);
  free(context);
}

static void finish(const tenon_host* host, tenon_call call, tenon_status status, const char* json) {
  host->finish(host, call, status, &(tenon_payload){.json = text(json)});
}

static void copy_input(const tenon_host* host, tenon_call call) {
  char buffer[16];
  for (int64_t count = 0; (count = host->read(host, call, buffer, sizeof buffer)) > 0;)
    host->emit(host, call, &(tenon_payload){text("{\"type\": \"stdout\"}"), {buffer, (size_t)count}});
  host->close_input(host, call);
  finish(host, call, 3, "null");
}

static void log_release(void* object, tenon_status status) {
  const tenon_host* host = object;
  host->log(host, TENON_LOG_WARNING, text(status == TENON_OK ? "released" : "released after a failure"));
}

static void use_handles(const tenon_host* host, tenon_call call) {
  const tenon_handle kept = host->open_handle(host, call, 0, (void*)host, log_release);
  const tenon_handle taken = host->open_handle(host, call, TENON_HANDLE_EXCLUSIVE, (void*)host, log_release);
  const int sound = host->resolve_handle(host, call, kept) == host &&
                    host->take_handle(host, call, taken) == host &&
                    host->resolve_handle(host, call, taken) == NULL &&
                    host->get_extension(host, text("no such extension")) == NULL;
  finish(host, call, TENON_OK, sound ? "true" : "false");
}

static void end_wait(void* context) {
  const relay waiting = *(relay*)context;
  free(context);
  finish(waiting.host, waiting.call, TENON_ERROR,
         waiting.host->cancelled(waiting.host, waiting.call)
             ? "{\"code\": \"cancelled\", \"message\": \"the wait is over\", \"hint\": \"\"}"
             : "{\"code\": \"internal\", \"message\": \"woken too early\", \"hint\": \"\"}");
}

static relay* new_relay(const tenon_host* host, tenon_call call) {
  relay* made = malloc(sizeof *made);
  if (made == NULL) abort();
  *made = (relay){host, call};
  return made;
}

static _Thread_local tenon_call last_started;

static void note_start(void* context, tenon_call nested) {
  (void)context;
  last_started = nested;
}

static void invoke(void* instance, tenon_call call, const tenon_request* request) {
  const tenon_host* host = instance;
  relay here = {host, call};
  const tenon_sink sink = {.size = sizeof sink, .context = &here, .finish = pass_on};
  tenon_request nested = {.size = sizeof nested, .kind = text("tool"), .input = request->input};
  if (is(request->name, "frozen_echo")) host->finish(host, call, TENON_OK, &request->input);
  if (is(request->name, "frozen_wait")) host->on_cancel(host, call, end_wait, new_relay(host, call));
  if (is(request->name, "frozen info")) host->info(host, call, &sink);
  if (is(request->name, "frozen copy")) copy_input(host, call);
  if (is(request->name, "frozen handles")) use_handles(host, call);
  if (is(request->name, "frozen call")) {
    nested.name = text("frozen_echo");
    host->call(host, call, &nested, &sink);
  }
  if (is(request->name, "frozen cancel")) {
    nested.name = text("frozen_wait");
    host->start(host, call, &nested,
                &(tenon_sink){sizeof sink, new_relay(host, call), pass_on_and_free, .started = note_start});
    host->cancel(host, last_started);
  }
}

#define HANDLER(kind, name, more)                        \
  "{\"kind\": \"" kind "\", \"name\": \"" name           \
  "\", \"description\": \"A test\", \"handler\": true, " \
  "\"readOnly\": true, \"inputSchema\": {\"type\": \"object\"}" more "}"

static void describe(const tenon_sink* out) {
  /* clang-format off */
  const char* all = "{\"contributions\": ["
    HANDLER("tool", "frozen_echo", "") ","
    HANDLER("tool", "frozen_wait", "") ","
    HANDLER("verb", "frozen info", ", \"audience\": \"all\"") ","
    HANDLER("verb", "frozen copy", ", \"output\": \"raw\"") ","
    HANDLER("verb", "frozen handles", "") ","
    HANDLER("verb", "frozen call", "") ","
    HANDLER("verb", "frozen cancel", "") "]}";
  /* clang-format on */
  out->finish(out->context, TENON_OK, &(tenon_payload){.json = text(all)});
}

static void* create(const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
  host->log(host, TENON_LOG_DEBUG, setup);
  out->finish(out->context, TENON_OK, &(tenon_payload){0});
  return (void*)host;
}

const tenon_module* tenon_module_entry(void) {
  static const tenon_module table = {sizeof table, TENON_ABI_MAJOR, TENON_ABI_LEVEL,
                                     describe,     create,          invoke};
  return &table;
}
