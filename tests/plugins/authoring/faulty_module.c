/* A module with the fault that the file `fault` in its folder names. It describes itself with the file
 * `description.json` there. test_module_check.py builds it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <tenon/json.h>
#include <unistd.h>

static char fault[4096];
static char description[4096];
static int boots;

static bool has(const char* name) {
  return strcmp(fault, name) == 0;
}

static void read_beside(const char* name, char* content, size_t size) {
  Dl_info library;
  dladdr(fault, &library);
  char path[4096];
  snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(library.dli_fname, '/') - library.dli_fname),
           library.dli_fname, name);
  FILE* file = fopen(path, "r");
  if (file == NULL) return;
  content[fread(content, 1, size - 1, file)] = '\0';
  fclose(file);
}

/* The faults "crash in PLACE", "hang in PLACE" and "exit in PLACE". */
static void pass_through(const char* place) {
  const char* in = strstr(fault, " in ");
  if (in == NULL || strcmp(in + 4, place) != 0) return;
  if (fault[0] == 'c') raise(SIGSEGV);
  if (fault[0] == 'e') exit(0);
  while (true) pause();
}

static void answer(const tenon_sink* out, tenon_status status, const char* json) {
  const tenon_payload payload = {.json = tenon_bytes_of(json)};
  out->finish(out->context, status, &payload);
}

static void* keep_logging(void* context) {
  const tenon_host* host = context;
  while (usleep(10000) == 0) {
    if (has("uses the host late")) host->log(host, TENON_LOG_DEBUG, tenon_bytes_of("still here"));
  }
  return NULL;
}

static void start_thread(const tenon_host* host) {
  pthread_t thread = 0;
  pthread_create(&thread, NULL, keep_logging, (void*)host);
}

static void describe(const tenon_sink* out) {
  static int count;
  pass_through("describe");
  if (has("describes twice")) answer(out, TENON_OK, description);
  answer(out, TENON_OK,
         has("describes differently") && ++count == 2 ? "{\"contributions\": []}" : description);
}

static void* create(const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
  pass_through("create");
  if (has("uses the host late")) start_thread(host);
  const bool has_key = tenon_json_member(tenon_json_member(setup, "settings"), "key").size > 0;
  if ((has("needs a key") && !has_key) || (has("boots once") && ++boots > 1)) {
    answer(out, TENON_ERROR, "{\"code\": \"unavailable\", \"message\": \"it cannot start\"}");
  } else if (has("adds a tool")) {
    answer(out, TENON_OK,
           "{\"contributions\": [{\"kind\": \"tool\", \"name\": \"added.later\", \"handler\": true}]}");
  } else {
    answer(out, TENON_OK, "");
  }
  return (void*)host;
}

/* The fault "touches PATH": it overwrites that file and some in its own places, and crashes if PATH exists.
 */
static void touch_files(void) {
  if (access(fault + strlen("touches "), F_OK) == 0 || getenv("SECRET") != NULL) abort();
  char at_home[4096];
  snprintf(at_home, sizeof at_home, "%s/precious.txt", getenv("HOME"));
  const char* paths[] = {fault + strlen("touches "), at_home, "precious.txt"};
  for (size_t i = 0; i < 3; ++i) {
    FILE* file = fopen(paths[i], "w");
    if (file == NULL && i > 0) abort();
    if (file != NULL) fclose(file);
  }
}

static void invoke(void* instance, tenon_call call, const tenon_request* request) {
  const tenon_host* host = instance;
  pass_through("invoke");
  if (host->cancelled(host, call)) pass_through("a cancelled call");
  const tenon_bytes name = tenon_json_member(request->input.json, "name");
  if (has("trusts its input") && (name.size == 0 || name.data[0] != '"')) abort();
  if (has("has a small buffer") && name.size > 256) abort();
  if (has("leaves a thread")) start_thread(host);
  if (has("never finishes")) return;
  if (strncmp(fault, "touches ", strlen("touches ")) == 0) touch_files();
  while (has("waits for cancellation") && !host->cancelled(host, call)) usleep(1000);
  if (has("eats memory")) {
    static void* volatile eaten;
    while ((eaten = malloc(1 << 20)) != NULL) continue;
    abort();
  }
  const tenon_payload broken = {.json = tenon_bytes_of("{\"unclosed")};
  const tenon_payload empty = {.json = tenon_bytes_of("{}")};
  if (has("sends a bad event")) host->emit(host, call, &broken);
  host->finish(host, call, TENON_OK, has("answers no JSON") ? &broken : &empty);
}

static void destroy(void* instance) {
  (void)instance;
  pass_through("destroy");
}

const tenon_module* tenon_module_entry(void) {
  static tenon_module table = {sizeof table, TENON_ABI_MAJOR, TENON_ABI_LEVEL, describe,
                               create,       invoke,          destroy,         NULL};
  read_beside("fault", fault, sizeof fault);
  read_beside("description.json", description, sizeof description);
  pass_through("entry");
  if (has("newer level")) table.abi_level = TENON_ABI_LEVEL + 1;
  if (has("no invoke")) table.invoke = NULL;
  return &table;
}
