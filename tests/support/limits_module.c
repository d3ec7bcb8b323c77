/* Its tool `exceed` takes {"what", "count"}, and goes to a limit. limits.py builds it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include <pthread.h>
#include <sys/mman.h>
#include <tenon/json.h>
#include <unistd.h>

static const tenon_host* the_host;
static tenon_call the_call;

static void answer(const tenon_sink* out, const char* json) {
  const tenon_payload payload = {.json = tenon_bytes_of(json)};
  out->finish(out->context, TENON_OK, &payload);
}

static void describe(const tenon_sink* out) {
  answer(out, "{\"contributions\": [{\"kind\": \"tool\", \"name\": \"exceed\", \"handler\": true}]}");
}

static void* create(const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
  (void)setup;
  the_host = host;
  answer(out, "");
  return (void*)host;
}

static void* rest(void* nothing) {
  while (true) pause();
  return nothing;
}

/* The waits never end, so an outcome is a fault that the test should see. */
static void pass_on(void* context, tenon_status status, const tenon_payload* outcome) {
  (void)context;
  the_host->finish(the_host, the_call, status, outcome);
}

static void* wait_in_a_call(void* nothing) {
  const tenon_request request = {.size = sizeof request,
                                 .kind = tenon_bytes_of("tool"),
                                 .name = tenon_bytes_of("flow_wait"),
                                 .input = {.json = tenon_bytes_of("{}")}};
  const tenon_sink sink = {.size = sizeof sink, .finish = pass_on};
  the_host->call(the_host, the_call, &request, &sink);
  return nothing;
}

static void run_threads(size_t count, void* (*work)(void*)) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  for (pthread_t thread = 0; count > 0; --count) pthread_create(&thread, &small, work, NULL);
  rest(NULL);
}

static void print(size_t count) {
  static char letters[1 << 16];
  memset(letters, 'Z', sizeof letters);
  for (size_t size = 0; count > 0; count -= size) {
    size = count < sizeof letters ? count : sizeof letters;
    const tenon_payload event = {tenon_bytes_of("{\"type\": \"stdout\"}"), {letters, size}};
    the_host->emit(the_host, the_call, &event);
  }
  const tenon_payload result = {.json = tenon_bytes_of("{}")};
  the_host->finish(the_host, the_call, TENON_OK, &result);
}

static void send_zeros(size_t count, bool as_event) {
  /* Pages that cannot be written do not count towards the memory cap. */
  const char* zeros = mmap(NULL, count, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const tenon_payload large = {tenon_bytes_of("{}"), {zeros, count - strlen("{}")}};
  if (as_event) the_host->emit(the_host, the_call, &large);
  the_host->finish(the_host, the_call, TENON_OK, &large);
}

static bool is(tenon_bytes json, const char* word) {
  return json.size == strlen(word) + 2 && memcmp(json.data + 1, word, json.size - 2) == 0;
}

static void invoke(void* instance, tenon_call call, const tenon_request* request) {
  (void)instance;
  the_call = call;
  const tenon_bytes what = tenon_json_member(request->input.json, "what");
  const size_t count = strtoul(tenon_json_member(request->input.json, "count").data, NULL, 10);
  if (is(what, "threads")) run_threads(count, rest);
  if (is(what, "calls")) run_threads(count, wait_in_a_call);
  if (is(what, "print")) print(count);
  if (is(what, "event") || is(what, "result")) send_zeros(count, is(what, "event"));
}

const tenon_module* tenon_module_entry(void) {
  static const tenon_module table = {
      sizeof table, TENON_ABI_MAJOR, TENON_ABI_LEVEL, describe, create, invoke, NULL, NULL};
  return &table;
}
