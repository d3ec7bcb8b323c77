/* PLAIN_ABI=major or PLAIN_ABI=level makes it claim an ABI that the host does not have. */
#include <stdlib.h>
#include <string.h>
#include <tenon/abi.h>

static tenon_payload json(const char* text) {
  const tenon_payload payload = {{text, strlen(text)}, {NULL, 0}};
  return payload;
}

static void describe(const tenon_sink* out) {
  const tenon_payload description =
      json("{ \"contributions\": [ {\"name\": \"plain_echo\", \"kind\": \"tool\", \"handler\": true} ] }");
  out->finish(out->context, TENON_OK, &description);
}

static void* create(const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
  (void)setup;
  const tenon_payload nothing = json("");
  out->finish(out->context, TENON_OK, &nothing);
  return (void*)host;
}

static void invoke(void* instance, tenon_call call, const tenon_request* request) {
  const tenon_host* host = instance;
  const tenon_payload late = json("\"a second result\"");
  host->finish(host, call, TENON_OK, &request->input);
  host->emit(host, call, &late);
  host->finish(host, call, TENON_OK, &late);
}

const tenon_module* tenon_module_entry(void) {
  static const tenon_module tables[] = {
      {sizeof(tenon_module), TENON_ABI_MAJOR, TENON_ABI_LEVEL, describe, create, invoke, NULL, NULL},
      {sizeof(tenon_module), TENON_ABI_MAJOR + 1, 0, describe, create, invoke, NULL, NULL},
      {sizeof(tenon_module), TENON_ABI_MAJOR, TENON_ABI_LEVEL + 1, describe, create, invoke, NULL, NULL}};
  const char* claim = getenv("PLAIN_ABI");
  return &tables[claim == NULL ? 0 : strcmp(claim, "major") == 0 ? 1 : 2];
}
