/* Calls the module through its table, with a host that keeps how the call ended. */
#include <assert.h>
#include <tenon/json.h>

typedef struct {
  tenon_status status;
  tenon_text json;
} outcome;

static void booted(void* context, tenon_status status, const tenon_payload* payload) {
  (void)context;
  (void)payload;
  assert(status == TENON_OK);
}

static void keep(const tenon_host* host, tenon_call call, tenon_status status, const tenon_payload* payload) {
  (void)call;
  outcome* kept = host->context;
  kept->status = status;
  tenon_text_add_bytes(&kept->json, payload->json.data, payload->json.size);
}

/* Whether the tool ends with `status`, and with JSON that holds `part`. */
static bool answers(const char* tool, const char* input, tenon_status status, const char* part) {
  outcome kept = {0};
  const tenon_host host = {.size = sizeof host, .context = &kept, .finish = keep};
  const tenon_sink sink = {.size = sizeof sink, .finish = booted};
  const tenon_request request = {.size = sizeof request,
                                 .kind = tenon_bytes_of("tool"),
                                 .name = tenon_bytes_of(tool),
                                 .input.json = tenon_bytes_of(input)};
  const tenon_module* module = tenon_module_entry();
  void* instance = module->create(&host, tenon_bytes_of("{}"), &sink);
  module->invoke(instance, 1, &request);
  module->destroy(instance);
  const bool as_expected =
      kept.status == status && kept.json.data != NULL && strstr(kept.json.data, part) != NULL;
  free(kept.json.data);
  return as_expected;
}

int main(void) {
  const char* hello = "module-name_hello";
  assert(answers(hello, "{\"name\": \"Ada\"}", TENON_OK, "\"Hello, Ada!\""));
  assert(answers(hello, "{\"name\": \"\\\"Zo\\u00eb\\\"\"}", TENON_OK, "\"Hello, \\\"Zoë\\\"!\""));
  assert(answers(hello, "{\"name\": \"\"}", TENON_ERROR, "validation"));
  return 0;
}
