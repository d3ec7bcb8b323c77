/* tenon/abi.h says which thread calls each function here, and who owns what. */
#include <tenon/abi.h>
#include <tenon/json.h>

/* Makes a string of JSON that is written without escapes. */
#define JSON(...) #__VA_ARGS__

/* clang-format off */
#define HELLO JSON(                                                            \
  "description": "Greet someone", "handler": true, "readOnly": true,           \
  "inputSchema": {                                                             \
    "type": "object", "required": ["name"], "additionalProperties": false,     \
    "properties": {"name": {"type": "string", "description": "Who to greet"}}  \
  })

/* A verb, the same as a tool, a section of AGENTS.md, and a hint for a path that may not be written. */
static const char description[] = "{\"contributions\": ["
  "{" HELLO "," JSON("kind": "verb", "name": "module-name hello", "twin": "module-name_hello",
                     "audience": "all", "positionals": ["name"]) "},"
  "{" HELLO "," JSON("kind": "tool", "name": "module-name_hello", "twin": "module-name hello") "},"
  JSON({"kind": "agentsMd", "name": "module-name", "title": "module-name", "priority": 200,
        "text": "Greet people with `tenon module-name hello`."},
       {"kind": "roHint", "name": ".agents/greetings/**", "path": ".agents/greetings/**",
        "hint": "Run `tenon module-name hello` instead."})
  "]}";

static const char empty_name[] =
  JSON({"code": "validation", "message": "the name is empty", "hint": "Say who to greet."});
static const char no_handler[] =
  JSON({"code": "not_found", "message": "there is no such handler", "hint": "Rebuild the module."});
static const char no_memory[] =
  JSON({"code": "unavailable", "message": "out of memory", "hint": "Send less at once."});
/* clang-format on */

/* A library may be booted several times, so its state lives here and not in globals. */
typedef struct {
  const tenon_host* host;
} instance;

static void finish(const instance* self, tenon_call call, tenon_status status, const char* json) {
  const tenon_payload outcome = {.json = tenon_bytes_of(json)};
  self->host->finish(self->host, call, status, &outcome);
}

static void hello(const instance* self, tenon_call call, tenon_bytes input) {
  tenon_text name = {0};
  tenon_json_read_string(tenon_json_member(input, "name"), &name);

  tenon_text greeting = {0};
  tenon_text_add(&greeting, "Hello, ");
  tenon_text_add_bytes(&greeting, name.data, name.size);
  tenon_text_add(&greeting, "!");

  tenon_text result = {0};
  tenon_json_add_string(&result, tenon_text_bytes(&greeting));

  if (name.failed || greeting.failed || result.failed) {
    finish(self, call, TENON_ERROR, no_memory);
  } else if (name.size == 0) {
    finish(self, call, TENON_ERROR, empty_name);
  } else {
    finish(self, call, TENON_OK, result.data);
  }
  free(result.data);
  free(greeting.data);
  free(name.data);
}

static void invoke(void* self, tenon_call call, const tenon_request* request) {
  if (tenon_bytes_equal(request->name, "module-name hello") ||
      tenon_bytes_equal(request->name, "module-name_hello")) {
    hello(self, call, request->input.json);
  } else {
    finish(self, call, TENON_ERROR, no_handler);
  }
}

static void describe(const tenon_sink* out) {
  const tenon_payload answer = {.json = tenon_bytes_of(description)};
  out->finish(out->context, TENON_OK, &answer);
}

static void* create(const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
  (void)setup;
  instance* self = malloc(sizeof *self);
  if (self != NULL) self->host = host;
  const tenon_payload answer = {.json = tenon_bytes_of(self != NULL ? "" : no_memory)};
  out->finish(out->context, self != NULL ? TENON_OK : TENON_ERROR, &answer);
  return self;
}

static void destroy(void* self) {
  free(self);
}

const tenon_module* tenon_module_entry(void) {
  static const tenon_module table = {.size = sizeof(tenon_module),
                                     .abi_major = TENON_ABI_MAJOR,
                                     .abi_level = TENON_ABI_LEVEL,
                                     .describe = describe,
                                     .create = create,
                                     .invoke = invoke,
                                     .destroy = destroy};
  return &table;
}
