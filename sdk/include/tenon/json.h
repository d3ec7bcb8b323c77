/* Just enough JSON for a module in C: find a member, read a string, write one. Any JSON library does as well.
 *
 * A value is a tenon_bytes that points into the text that holds it. The host hands over only valid JSON, so
 * nothing here validates, but no text makes it read out of bounds. Strings may hold NUL: mind their size.
 */
#ifndef TENON_JSON_H
#define TENON_JSON_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tenon/abi.h"

/* A text that grows. Start it as {0}, and free its data. Once memory runs out, `failed` stays set. */
typedef struct tenon_text {
  char* data; /* followed by a NUL, unless it is null */
  size_t size;
  size_t capacity;
  bool failed;
} tenon_text;

static inline tenon_bytes tenon_bytes_of(const char* string) {
  const tenon_bytes bytes = {string, strlen(string)};
  return bytes;
}

static inline bool tenon_bytes_equal(tenon_bytes bytes, const char* string) {
  return bytes.size == strlen(string) && (bytes.size == 0 || memcmp(bytes.data, string, bytes.size) == 0);
}

static inline tenon_bytes tenon_text_bytes(const tenon_text* text) {
  const tenon_bytes bytes = {text->data, text->size};
  return bytes;
}

static inline void tenon_text_add_bytes(tenon_text* text, const char* data, size_t size) {
  if (text->failed) return;
  if (text->capacity - text->size <= size) {
    const size_t capacity = 2 * (text->size + size) + 32;
    char* grown = (char*)realloc(text->data, capacity);
    text->failed = grown == NULL;
    if (text->failed) return;
    text->data = grown;
    text->capacity = capacity;
  }
  if (size > 0) memcpy(text->data + text->size, data, size);
  text->size += size;
  text->data[text->size] = '\0';
}

static inline void tenon_text_add(tenon_text* text, const char* string) {
  tenon_text_add_bytes(text, string, strlen(string));
}

/* Adds `string`, which is UTF-8, as a JSON string with its quotes. */
static inline void tenon_json_add_string(tenon_text* json, tenon_bytes string) {
  tenon_text_add(json, "\"");
  for (size_t i = 0; i < string.size; ++i) {
    const unsigned char byte = (unsigned char)string.data[i];
    if (byte < 0x20) {
      const char escape[] = {'\\', 'u', '0', '0', (char)('0' + byte / 16), "0123456789abcdef"[byte % 16]};
      tenon_text_add_bytes(json, escape, sizeof escape);
      continue;
    }
    if (byte == '"' || byte == '\\') tenon_text_add(json, "\\");
    tenon_text_add_bytes(json, &string.data[i], 1);
  }
  tenon_text_add(json, "\"");
}

/* The four hexadecimal digits at `at`. */
static inline uint32_t tenon_detail_unit_at(tenon_bytes json, size_t at) {
  char digits[5] = {0};
  if (at + 4 <= json.size) memcpy(digits, json.data + at, 4);
  return (uint32_t)strtoul(digits, NULL, 16);
}

static inline void tenon_detail_add_code_point(tenon_text* text, uint32_t point) {
  const size_t following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  char bytes[4];
  for (size_t i = following; i > 0; --i, point >>= 6) bytes[i] = (char)(0x80 | (point & 0x3F));
  bytes[0] = (char)(following == 0 ? point : (0xFF80U >> following) | point);
  tenon_text_add_bytes(text, bytes, following + 1);
}

/* Adds the content of the string `value` to `text`, as UTF-8. False where the value is no string. */
static inline bool tenon_json_read_string(tenon_bytes value, tenon_text* text) {
  if (value.size < 2 || value.data[0] != '"') return false;
  tenon_text_add(text, "");
  for (size_t i = 1; i + 1 < value.size; ++i) {
    const bool escaped = value.data[i] == '\\';
    if (escaped && value.data[++i] == 'u') {
      uint32_t point = tenon_detail_unit_at(value, i + 1);
      i += 4;
      if (point >= 0xD800 && point < 0xDC00) {
        point = 0x10000 + ((point & 0x3FF) << 10) + (tenon_detail_unit_at(value, i + 3) & 0x3FF);
        i += 6;
      }
      tenon_detail_add_code_point(text, point);
      continue;
    }
    static const char letters[] = "bfnrt";
    const char* letter = escaped ? strchr(letters, value.data[i]) : NULL;
    tenon_text_add_bytes(text, letter == NULL ? &value.data[i] : &"\b\f\n\r\t"[letter - letters], 1);
  }
  return true;
}

/* Takes the next part off `rest`, which starts as the inside of an array or an object: an item, or in
 * turn a key and its value. Its size is 0 at the end. */
static inline tenon_bytes tenon_json_next(tenon_bytes* rest) {
  static const char gaps[] = " \t\r\n,:";
  size_t start = 0;
  while (start < rest->size && strchr(gaps, rest->data[start]) != NULL) ++start;
  size_t end = start;
  bool quoted = false;
  for (size_t depth = 0; end < rest->size; ++end) {
    const char byte = rest->data[end];
    if (byte == '"') quoted = !quoted;
    if (quoted && byte == '\\' && end + 1 < rest->size) ++end;
    if (quoted) continue;
    if (depth == 0 && (byte == '}' || byte == ']' || strchr(gaps, byte) != NULL)) break;
    if (byte == '{' || byte == '[') ++depth;
    if (byte == '}' || byte == ']') --depth;
  }
  tenon_bytes part = {NULL, end - start};
  if (part.size == 0) return part;
  part.data = rest->data + start;
  rest->data += end;
  rest->size -= end;
  return part;
}

/* For tenon_json_next: what follows the bracket of `value`. Empty unless that bracket is `opening`. */
static inline tenon_bytes tenon_json_inside(tenon_bytes value, char opening) {
  tenon_bytes inside = tenon_json_next(&value);
  if (inside.size > 0 && inside.data[0] == opening) {
    ++inside.data;
    --inside.size;
  } else {
    inside.size = 0;
  }
  return inside;
}

/* The value of the member `name`. Its size is 0 where `object` is no object or lacks it. */
static inline tenon_bytes tenon_json_member(tenon_bytes object, const char* name) {
  tenon_bytes rest = tenon_json_inside(object, '{');
  while (true) {
    tenon_text key = {NULL, 0, 0, false};
    const bool found = tenon_json_read_string(tenon_json_next(&rest), &key) && !key.failed &&
                       tenon_bytes_equal(tenon_text_bytes(&key), name);
    free(key.data);
    const tenon_bytes value = tenon_json_next(&rest);
    if (found || value.size == 0) return value;
  }
}
/* NOLINTEND(modernize-*) */

#endif
