// The `storage` module: objects of any size by key, on the local disk or in an S3 bucket.
//
// A key is text and never a path. Each module has a space of keys under its own name, and only one that is
// not confined may name another. An object appears whole or not at all.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/call.hpp"
#include "tenon/support/streaming.hpp"

namespace tenon::storage {

inline constexpr std::size_t most_key_bytes = 1024;
inline constexpr std::size_t most_metadata_bytes = 4096;
inline constexpr std::string_view usual_type = "application/octet-stream";

using Metadata = std::map<std::string, std::string>;

struct Object {
  std::string key;
  std::uint64_t size = 0;
  std::string content_type;
  std::string modified;
  std::optional<std::string> sha256;
  Metadata metadata;
  static constexpr auto fields = tenon::fields(
      field("key", &Object::key), field("size", &Object::size), field("contentType", &Object::content_type),
      field("modified", &Object::modified, "In UTC"),
      field("sha256", &Object::sha256, "Absent where a presigned upload went straight to S3"),
      field("metadata", &Object::metadata));
};

struct Name {
  std::string key;
  std::optional<std::string> space;
  static constexpr auto fields = tenon::fields(
      field("key", &Name::key), field("space", &Name::space, "By default the calling module's"));
};

struct Put : Name {
  std::string content_type = std::string(usual_type);
  Metadata metadata;
  std::optional<std::uint64_t> size;
  static constexpr auto fields = std::tuple_cat(
      Name::fields,
      tenon::fields(field("contentType", &Put::content_type).defaulted(),
                    field("metadata", &Put::metadata).defaulted(),
                    field("size", &Put::size, "Content of another size is refused").at_most(1e15)));
};

/// The content is the call's bytes, and then its streamed input. It replaces the key's object. It commits by
/// itself, so call it before your own transaction begins.
inline constexpr Service<Put, Object> put_service{"storage.put", "Stores an object"};

/// Blocks for at least one byte, and gives 0 at the end.
using Source = std::function<Result<std::size_t>(std::span<char>)>;
using Sink = std::function<Result<>(std::string_view bytes)>;

inline Result<Object> put(const Link& link, const Put& wanted, std::string_view content, Source rest = {}) {
  TENON_TRY(reply, link.call({.kind = "service",
                              .name = std::string(put_service.name),
                              .input = encode(wanted),
                              .bytes = content,
                              .read = std::move(rest)}));
  return decode<Object>(std::move(reply.json));
}

struct Get : Name {
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> length;
  static constexpr auto fields =
      std::tuple_cat(Name::fields, tenon::fields(field("offset", &Get::offset).defaulted(),
                                                 field("length", &Get::length, "At most this many bytes")));
};

/// Its events are {"type": "body"} with bytes. They are the object's only if the call succeeds: a whole one
/// is checked against its SHA-256 at the end.
inline constexpr Service<Get, Object> get_service{"storage.get", "Streams an object's content"};

/// An error from `sink` ends the call, and becomes its outcome.
inline Result<Object> get(const Link& link, const Get& wanted, const Sink& sink) {
  Request request{.kind = "service", .name = std::string(get_service.name), .input = encode(wanted)};
  const auto take = [&](const Json& /*event*/, std::string_view bytes) { return sink(bytes); };
  TENON_TRY(reply, tenon::detail::call_into(link, std::move(request), take));
  return decode<Object>(std::move(reply.json));
}

inline constexpr Service<Name, std::optional<Object>> stat{"storage.stat", "An object's row, or null"};

struct Removal : Name {
  std::optional<Handle> transaction;
  static constexpr auto fields =
      std::tuple_cat(Name::fields, tenon::fields(field("transaction", &Removal::transaction,
                                                       "From db.begin. A later write frees the bytes")));
};

/// Gives whether there was one.
inline constexpr Service<Removal, bool> remove{"storage.delete", "Deletes an object"};

struct Range {
  std::string prefix;
  std::string after;
  std::uint32_t limit = 100;
  std::optional<std::string> space;
  static constexpr auto fields =
      tenon::fields(field("prefix", &Range::prefix).defaulted(),
                    field("after", &Range::after, "The `next` of the page before").defaulted(),
                    field("limit", &Range::limit).range(1, 1000).defaulted(), field("space", &Range::space));
};

struct Page {
  std::vector<Object> objects;
  std::optional<std::string> next;
  static constexpr auto fields =
      tenon::fields(field("objects", &Page::objects), field("next", &Page::next, "Absent on the last page"));
};

inline constexpr Service<Range, Page> list{"storage.list", "Objects, in the order of their keys' bytes"};

enum class Method : std::uint8_t { get, put };
constexpr auto names_of(Method /*any*/) {
  return std::array{"GET", "PUT"};
}

/// The members of Put are for an upload.
struct Presigning : Put {
  Method method = Method::get;
  std::uint32_t expires_seconds = 900;
  static constexpr auto fields = std::tuple_cat(
      Put::fields,
      tenon::fields(field("method", &Presigning::method).defaulted(),
                    field("expiresSeconds", &Presigning::expires_seconds).range(1, 604'800).defaulted()));
};

struct Presigned {
  std::string url;
  Method method = Method::get;
  std::string expires;
  static constexpr auto fields =
      tenon::fields(field("url", &Presigned::url), field("method", &Presigned::method),
                    field("expires", &Presigned::expires, "In UTC"));
};

/// Whoever has the URL needs no key and no header. One for GET ends early if its object is replaced or
/// deleted. One for PUT takes up to 5 GiB.
inline constexpr Service<Presigning, Presigned> presign{"storage.presign",
                                                        "A URL that expires, for one object"};

}  // namespace tenon::storage
