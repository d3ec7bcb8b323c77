#include "common/digest.hpp"
#include "contributions.hpp"
#include "stores/stores.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/spaces.hpp"
#include "uploads.hpp"

namespace tenon::storage {
namespace {

bool fits_a_key(std::string_view text) {
  return text.size() <= most_key_bytes && !contains(text, {"\0", 1}) && is_utf8(text);
}

Error wrong_key() {
  return {Code::validation, concat("a key is UTF-8 of 1 to ", most_key_bytes, " bytes, without NUL"),
          "Choose another key."};
}

Result<Object> put_input(const Put& wanted, Call& call) {
  std::string_view bytes = call.bytes();
  const auto source = [&](std::span<char> buffer) -> Result<std::size_t> {
    if (bytes.empty()) return call.read(buffer);
    const auto count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
  };
  return put_object(wanted, source, call);
}

Result<Object> get_as_events(const Get& wanted, Call& call) {
  const Json event{{"type", "body"}};
  const auto emit = [&](std::string_view bytes) {
    call.emit(event, bytes);
    return Result<>();
  };
  return get_object(wanted, emit, call);
}

Result<std::optional<Object>> stat_object(const Name& name, Call& call) {
  TENON_TRY(row, find_object(name, call));
  return row ? std::optional(std::move(row->object)) : std::nullopt;
}

}  // namespace

Error no_such_object(const std::string& key) {
  return {Code::not_found, concat("no object has the key '", key, "'"),
          "`tenon storage list` shows the keys."};
}

Result<std::string> admit(const Name& name, const Call& call) {
  if (name.key.empty() || !fits_a_key(name.key)) return fail(wrong_key());
  return space_of(name.space, call);
}

Result<> check_description(const Put& wanted) {
  const std::string& type = wanted.content_type;
  if (!contains(type, "/") || type.size() > 255 ||
      std::ranges::any_of(type, [](char letter) { return letter < ' ' || letter > '~'; }))
    return fail(Code::validation, "the content type is not valid",
                "Write one such as image/png, in at most 255 bytes.");
  if (dump(encode(wanted.metadata)).size() > most_metadata_bytes)
    return fail(Code::validation, "an object's metadata may have 4 KiB",
                "Keep the rest in a table of your own.");
  return {};
}

Result<Object> put_object(const Put& wanted, const Source& source, Call& call) {
  TENON_TRY(space, admit(wanted, call));
  TENON_CHECK(check_description(wanted));
  Row row{
      space, call.state<Stores>().new_blob(), {wanted.key, 0, wanted.content_type, {}, {}, wanted.metadata}};
  TENON_TRY(store, call.state<Stores>().holding(row.blob));
  Sha256 digest;
  const auto measured = [&](std::span<char> buffer) -> Result<std::size_t> {
    TENON_CHECK(call.proceed());
    TENON_TRY(count, source(buffer));
    digest.add({buffer.data(), count});
    const auto size = row.object.size += count;
    if (!wanted.size || (count > 0 ? size <= *wanted.size : size == *wanted.size)) return count;
    return fail(Code::validation, concat("the content does not have ", *wanted.size, " bytes"),
                "Send all of it, and no more.");
  };
  TENON_CHECK(reserve_blob(call, row.blob));
  const auto written =
      store->write(row.blob, measured, call).and_then([&] { return settle_key(space, wanted.key, call); });
  if (!written) {
    abandon_blob(row.blob, call);
    return fail(written.error());
  }
  row.object.sha256 = digest.hex();
  row.object.modified = utc_text(now_ms());
  // A commit that reports a failure may yet have happened, so its blob is left to the sweep.
  TENON_CHECK(commit_row(call, row, claim_of_reserved(row.blob)));
  sweep_uploads(call);
  sweep_blobs(call);
  return std::move(row.object);
}

Result<std::optional<Row>> find_object(const Name& name, Call& call) {
  TENON_TRY(space, admit(name, call));
  TENON_CHECK(settle_key(space, name.key, call));
  return find_row(call, space, name.key);
}

Result<> read_content(const Row& row, std::uint64_t offset, std::uint64_t length, const Sink& sink,
                      Call& call) {
  if (length == 0) return {};
  TENON_TRY(store, call.state<Stores>().holding(row.blob));
  const bool checked = length == row.object.size && row.object.sha256;
  const auto damaged = [&] {
    return fail(Code::unavailable, concat("the content of '", row.object.key, "' is not what was stored"),
                "Restore it from a backup, or put it again.");
  };
  Sha256 digest;
  std::uint64_t left = length;
  const auto measured = [&](std::string_view bytes) -> Result<> {
    if (bytes.empty()) return {};
    left -= bytes.size();
    if (checked) digest.add(bytes);
    // The last piece is held back, so that not even a reader who misses the error has all the bytes.
    if (checked && left == 0 && digest.hex() != row.object.sha256) return damaged();
    return sink(bytes);
  };
  TENON_CHECK(store->read(row.blob, offset, length, measured, call));
  if (left > 0) return damaged();
  return {};
}

Result<Object> get_object(const Get& wanted, const Sink& sink, Call& call) {
  // Another call may replace the object between the look at its row and the opening of its blob.
  for (std::string missing;;) {
    TENON_TRY(row, find_object(wanted, call));
    if (!row) return fail(no_such_object(wanted.key));
    if (row->blob == missing) {
      return fail(
          Code::unavailable, concat("the content of '", wanted.key, "' is missing from its store"),
          "Check storage.folder or storage.s3.url. Machines that share a database must share those too.");
    }
    const auto offset = std::min(wanted.offset, row->object.size);
    const auto rest = row->object.size - offset;
    const auto read = read_content(*row, offset, std::min(wanted.length.value_or(rest), rest), sink, call);
    if (read) return std::move(row->object);
    if (read.error().code != Code::not_found) return fail(read.error());
    missing = row->blob;
  }
}

Result<bool> remove_object(const Removal& wanted, Call& call) {
  TENON_TRY(space, admit(wanted, call));
  TENON_CHECK(settle_key(space, wanted.key, call, wanted.transaction));
  TENON_TRY(removed, delete_row(call, space, wanted.key, wanted.transaction));
  if (!wanted.transaction) sweep_blobs(call);
  return removed;
}

Result<Page> list_objects(const Range& wanted, Call& call) {
  if (!fits_a_key(wanted.prefix) || !fits_a_key(wanted.after)) return fail(wrong_key());
  TENON_TRY(space, space_of(wanted.space, call));
  TENON_TRY(rows, list_rows(call, space, wanted));
  const auto last = rows.size() > wanted.limit ? std::optional(rows.back().object.key) : std::nullopt;
  TENON_TRY(arrived, settle_page(space, wanted, last, call));
  TENON_TRY(settled, arrived ? list_rows(call, space, wanted) : std::move(rows));
  Page page;
  for (Row& row : settled) page.objects.push_back(std::move(row.object));
  if (page.objects.size() <= wanted.limit) return page;
  page.objects.pop_back();
  page.next = page.objects.back().key;
  return page;
}

void add_object_services(Module& module) {
  add_tables(module);
  module.service(put_service, put_input).serves_confined();
  module.service(get_service, get_as_events).read_only().serves_confined();
  module.service(stat, stat_object).read_only().serves_confined();
  module.service(remove, remove_object).serves_confined();
  module.service(list, list_objects).read_only().serves_confined();
}

}  // namespace tenon::storage
