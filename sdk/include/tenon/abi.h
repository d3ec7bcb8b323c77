/* The Tenon ABI: all that crosses between a host and a module. A module in C needs this file alone.
 *
 * A module is a shared library that exports one symbol, tenon_module_entry. It offers contributions:
 * each has a kind, a name, a JSON descriptor and, unless it is plain data, a handler. The descriptors
 * and the JSON named below are specified in docs/abi.md.
 *
 * Rules for every declaration here:
 *   - Arguments are borrowed until the function returns, unless it says otherwise. Copy what you keep.
 *   - Nothing unwinds across a function, and nothing is freed by the side that did not allocate it.
 *   - A struct that starts with `size` only ever grows at its end. Set size to its sizeof. Read a field
 *     that a later level added only where TENON_HAS says so. A null function means "not offered".
 *   - Pass over a flag, a JSON member or a type of event that you do not know. Take an unknown error
 *     code for "internal".
 *   - A library is never unloaded. It may be created several times, also by several hosts in one
 *     process, so it keeps its state in its instances.
 */
#ifndef TENON_ABI_H
#define TENON_ABI_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A host loads a module of the same major version whose level is no higher than its own. */
#define TENON_ABI_MAJOR 1u
#define TENON_ABI_LEVEL 0u

#define TENON_EXPORT __attribute__((visibility("default")))
#define TENON_HAS(pointer, type, field) ((pointer)->size >= offsetof(type, field) + sizeof((pointer)->field))

/* Not terminated by NUL. data may be null where size is 0. */
typedef struct tenon_bytes {
  const char* data;
  size_t size;
} tenon_bytes;

/* UTF-8 JSON, and raw bytes beside it. Empty JSON counts as {} in an input and as null elsewhere. */
typedef struct tenon_payload {
  tenon_bytes json;
  tenon_bytes bytes;
} tenon_payload;

/* How a call ended. 1 to 255 is a result that reports a failure, such as a failed check: the command
 * line exits with that number. */
typedef int32_t tenon_status;
#define TENON_OK 0       /* the payload is the result */
#define TENON_ERROR (-1) /* the payload is {"code", "message", "hint"}, and perhaps "detail" */

/* Names a call. Never 0 and never reused. The host ignores one that has finished or is not yours. */
typedef uint64_t tenon_call;

/* Names something that a call owns. Never 0, and below 2^53, so it can travel in JSON. */
typedef uint64_t tenon_handle;

/* Where the outputs of a call go. Its functions may run on any thread, one at a time. */
typedef struct tenon_sink {
  uint32_t size;
  void* context;
  /* Runs exactly once, and last. Required. */
  void (*finish)(void* context, tenon_status status, const tenon_payload* outcome);
  /* Runs for each event, in order. The handler waits for it, so a slow reader slows the writer. */
  void (*event)(void* context, const tenon_payload* event);
  /* Runs before the handler does, with the name that tenon_host.cancel takes. */
  void (*started)(void* context, tenon_call call);
  /* A question from this call or one beneath it, such as an approval. Finish `reply` and return 1, or
   * return 0 to pass the question to your own caller. It may block, and may run beside `event`. */
  int (*answer)(void* context, const tenon_payload* question, const struct tenon_sink* reply);
} tenon_sink;

/* Input that arrives while a call runs, such as stdin or an upload. */
typedef struct tenon_source {
  uint32_t size;
  void* context;
  /* Blocks for 1 to `capacity` bytes and returns their count, 0 at the end, or -1 on failure. */
  int64_t (*read)(void* context, char* buffer, size_t capacity);
  /* No more is wanted: a blocked read must return. Runs at most once, on any thread. */
  void (*close)(void* context);
} tenon_source;

/* The caller shows the result to a person. A verb may put that text in its result's bytes. */
#define TENON_WANTS_TEXT 1u

typedef struct tenon_request {
  uint32_t size;
  uint32_t flags;
  tenon_bytes kind;
  tenon_bytes name;
  tenon_payload input;
  /* The last two are for the host. A handler gets them empty, and uses tenon_host.info and read. */
  tenon_bytes options;        /* empty, or {"module", "timeoutMs", "caller", "context"} */
  const tenon_source* stream; /* copied; its context must last until the sink is finished */
} tenon_request;

#define TENON_LOG_DEBUG 0u
#define TENON_LOG_INFO 1u
#define TENON_LOG_WARNING 2u
#define TENON_LOG_ERROR 3u

/* The handle belongs to the call that made this one: a `begin` service returns a transaction. */
#define TENON_HANDLE_FOR_CALLER 1u
/* Others wait while it is open, so no call that can reach it may wait for an answer. */
#define TENON_HANDLE_EXCLUSIVE 2u

/* One for each instance, valid from create until destroy returns. Any thread may use it. */
typedef struct tenon_host {
  uint32_t size;
  uint32_t abi_level;
  void* context; /* the host's own */

  /* Writes to the host's log, under the module's name. */
  void (*log)(const struct tenon_host* host, uint32_t level, tenon_bytes text);

  /* Ends a call. Each invoke needs exactly one, before it returns or later from any thread. */
  void (*finish)(const struct tenon_host* host, tenon_call call, tenon_status status,
                 const tenon_payload* outcome);
  void (*emit)(const struct tenon_host* host, tenon_call call, const tenon_payload* event);
  /* Finishes `out` with {"caller", "context", "traceId", "remainingMs", "from", "fromConfined"} at once. */
  void (*info)(const struct tenon_host* host, tenon_call call, const tenon_sink* out);

  /* The call's streamed input, as in tenon_source. Without any, read returns 0. One reader at a time. */
  int64_t (*read)(const struct tenon_host* host, tenon_call call, char* buffer, size_t capacity);
  void (*close_input)(const struct tenon_host* host, tenon_call call);

  /* Not 0 once the call is cancelled or past its deadline. The handler should then finish soon. */
  int (*cancelled)(const struct tenon_host* host, tenon_call call);
  /* Runs `notify` once when that happens, on any thread, or now if it has. It replaces the last one;
   * null removes it. The old one has returned when this function or finish returns on another thread. */
  void (*on_cancel)(const struct tenon_host* host, tenon_call call, void (*notify)(void* context),
                    void* context);

  /* Makes a nested call, which keeps the caller, deadline, cancellation, trace and context of `parent`.
   * With parent 0 it is the module's own call, with an agent's rights. `call` returns once the sink is
   * finished. `start` returns once the handler does; it copies the sink, whose context must last. */
  void (*call)(const struct tenon_host* host, tenon_call parent, const tenon_request* request,
               const tenon_sink* sink);
  void (*start)(const struct tenon_host* host, tenon_call parent, const tenon_request* request,
                const tenon_sink* sink);
  /* Cancels a call that this instance made, and all beneath it. */
  void (*cancel)(const struct tenon_host* host, tenon_call nested);

  /* Gives `object` a name that only this instance can resolve, and only within the owning call and the
   * calls beneath it. When the owner ends, `release` gets its status; the newest handle goes first.
   * Returns 0, and keeps nothing, where there is no such call. */
  tenon_handle (*open_handle)(const struct tenon_host* host, tenon_call call, uint32_t flags, void* object,
                              void (*release)(void* object, tenon_status status));
  /* The object, or null for a handle that is released, forged or out of this call's reach. */
  void* (*resolve_handle)(const struct tenon_host* host, tenon_call call, tenon_handle handle);
  /* Like resolve_handle, but ends the handle without `release`: the object is yours again. */
  void* (*take_handle)(const struct tenon_host* host, tenon_call call, tenon_handle handle);

  /* A further table by its name, or null. */
  const void* (*get_extension)(const struct tenon_host* host, tenon_bytes name);
} tenon_host;

/* describe, create and invoke are required. */
typedef struct tenon_module {
  uint32_t size;
  uint32_t abi_major;
  uint32_t abi_level;

  /* Finishes `out` with {"contributions": [...]} before it returns, the same each time. It needs no
   * instance and has no effects. The build copies the answer into the module's manifest. Any thread. */
  void (*describe)(const tenon_sink* out);

  /* Makes an instance from `setup` (JSON: its name, settings and folders), and finishes `out` before it
   * returns. The modules that it requires have booted, or are lazy, and it may call their services.
   * After an error nothing else is called. A dynamic module's result is {"contributions": [...]}. */
  void* (*create)(const tenon_host* host, tenon_bytes setup, const tenon_sink* out);

  /* Runs a handler, on any thread. The input has passed the contribution's schema. Unless the manifest
   * says "concurrent", a second invoke or release starts only from a call beneath the running one. */
  void (*invoke)(void* instance, tenon_call call, const tenon_request* request);

  /* Runs once no invoke is running and every open call is cancelled, before the modules that this one
   * requires are destroyed. Stop your threads here. */
  void (*destroy)(void* instance);

  /* A further table by its name, or null. */
  const void* (*get_extension)(tenon_bytes name);
} tenon_module;

/* Returns a table that lasts as long as the process. */
TENON_EXPORT const tenon_module* tenon_module_entry(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
