// The `db` module: SQL for the modules that require it.
//
// Write SQL that SQLite and PostgreSQL both take, with the types BIGINT, DOUBLE PRECISION, TEXT and BYTEA.
// On both, `TEXT COLLATE "C"` sorts by bytes, `tenon_now()` is the database's clock in milliseconds since
// 1970, and a truth value comes back as 1 or 0.
//
// Parameters are $1, $2 and so on, and each is null, a boolean, a number, a string or a blob(). Contention is
// `db_busy`, a broken constraint is `conflict`, and a full disk or a lost connection is `unavailable`.
//
// SQLite runs one writer at a time. PostgreSQL runs many, and each statement sees what was committed when it
// began. So where a write depends on a read, as in `max(number) + 1`, name a lock in the Batch.
#pragma once

#include <sys/random.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "tenon/call.hpp"

namespace tenon::db {

enum class Dialect : std::uint8_t { sqlite, postgres };
constexpr auto names_of(Dialect /*any*/) {
  return std::array{"sqlite", "postgres"};
}

struct Backend {
  Dialect dialect = Dialect::sqlite;
  static constexpr auto fields = tenon::fields(field("dialect", &Backend::dialect));
};

/// It opens no connection. For SQL that only differs in its text, Statement::postgres is enough.
inline constexpr Service<Nothing, Backend> backend{"db.backend", "Which kind of database is in use"};

/// A contribution of this kind is plain data: a Migration. A module's are applied before its first statement,
/// in the order of their versions, all or none. A database that has a later one is refused, untouched.
///
/// `tenon db copy` fills PostgreSQL's tables from SQLite's of the same names, column by column. It leaves out
/// virtual tables and generated columns, and puts a blob into a pgvector column as little-endian floats.
inline constexpr std::string_view migration_kind = "migration";

struct Migration {
  std::uint32_t version = 0;
  std::string sql;
  std::optional<std::string> postgres;
  static constexpr auto fields =
      tenon::fields(field("version", &Migration::version, "From 1, without gaps").at_least(1),
                    field("sql", &Migration::sql, "One statement or several"),
                    field("postgres", &Migration::postgres, "In place of `sql`, on PostgreSQL"));
};

struct Statement {
  std::string sql;
  std::vector<Json> params;
  std::optional<std::string> postgres;
  bool needs_row = false;
  bool named = false;
  static constexpr auto fields = tenon::fields(
      field("sql", &Statement::sql, "Exactly one statement"), field("params", &Statement::params).defaulted(),
      field("postgres", &Statement::postgres, "In place of `sql`, on PostgreSQL"),
      field("needsRow", &Statement::needs_row, "Unless it writes or finds a row, the batch is a `conflict`"),
      field("named", &Statement::named, "Its result names its columns"));
};

/// Wakes those who listen, in any process. A confined module's channels and locks are apart from all others.
struct Notice {
  std::string channel;
  std::string payload;
  static constexpr auto fields =
      tenon::fields(field("channel", &Notice::channel, "Up to 256 bytes").not_empty(),
                    field("payload", &Notice::payload, "Up to 1,024 bytes").defaulted());
};

struct Batch {
  std::vector<Statement> statements;
  bool durable = true;
  std::optional<Handle> transaction;
  std::vector<std::string> locks;
  std::vector<Notice> notices;
  static constexpr auto fields = tenon::fields(
      field("statements", &Batch::statements),
      field("durable", &Batch::durable,
            "Waits for the disk. Without it a change survives a killed Tenon, but perhaps not a power cut "
            "or a crash of PostgreSQL"),
      field("transaction", &Batch::transaction, "From db.begin"),
      field("locks", &Batch::locks, "Names that it waits for first, and holds until its transaction ends")
          .defaulted(),
      field("notices", &Batch::notices, "Sent if and when its transaction commits").defaulted());
};

using Row = std::vector<Json>;

struct Rows {
  std::vector<Row> rows;
  std::uint64_t changes = 0;
  std::optional<std::vector<std::string>> columns{};
  static constexpr auto fields =
      tenon::fields(field("rows", &Rows::rows, "Each with its columns in order"),
                    field("changes", &Rows::changes, "Rows that it wrote"),
                    field("columns", &Rows::columns, "With `named`, where there is a row"));
};

/// One result a statement. Blobs travel in the raw bytes of the input and the result, and {"at", "size"}
/// stands in their place. run() and query() see to that.
inline constexpr Service<Batch, std::vector<Rows>> execute{"db.execute", "Runs statements, all or none"};

/// A parameter for a BYTEA column.
inline Json blob(std::string_view bytes) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return Json::binary(std::vector<std::uint8_t>(first, first + bytes.size()));
}

/// The bytes of a blob, or none for any other value. It points into `value`.
inline std::string_view bytes_of(const Json& value) {
  if (!value.is_binary()) return {};
  return {reinterpret_cast<const char*>(value.get_binary().data()), value.get_binary().size()};
}

/// Moves the blobs among `values` to the end of `bytes`.
inline void pack_blobs(std::vector<Json>& values, std::string& bytes) {
  for (Json& value : values) {
    if (!value.is_binary()) continue;
    const std::size_t at = bytes.size();
    bytes += bytes_of(value);
    value = Json(Json::value_t::object);
    value["at"] = at;
    value["size"] = bytes.size() - at;
  }
}

/// The reverse. What names no part of `bytes` stays as it is.
inline void unpack_blobs(std::vector<Json>& values, std::string_view bytes) {
  for (Json& value : values) {
    if (!member(value, "at").is_number_unsigned() || !member(value, "size").is_number_unsigned()) continue;
    const auto at = value["at"].get<std::size_t>();
    const auto size = value["size"].get<std::size_t>();
    if (at <= bytes.size() && size <= bytes.size() - at) value = blob(bytes.substr(at, size));
  }
}

inline Result<std::vector<Rows>> run(const Link& link, Batch batch) {
  std::string bytes;
  for (Statement& statement : batch.statements) pack_blobs(statement.params, bytes);
  TENON_TRY(reply, link.call(Request{"service", std::string(execute.name), encode(batch), bytes}));
  TENON_TRY(results, decode<std::vector<Rows>>(std::move(reply.json)));
  for (Rows& result : results) {
    for (Row& row : result.rows) unpack_blobs(row, reply.bytes);
  }
  return std::move(results);
}

inline Result<Rows> query(const Link& link, std::string sql, std::vector<Json> params = {},
                          std::optional<Handle> transaction = {}) {
  Batch batch{.transaction = transaction};
  batch.statements.push_back({std::move(sql), std::move(params)});
  TENON_TRY(results, run(link, std::move(batch)));
  return std::move(results.at(0));
}

/// The rows of a statement that is `named`. A field takes the column of its name, whatever their case and
/// underscores, so `createdAt` takes `created_at`. A bool takes 1 or 0, and a string a blob too.
template <Record T>
Result<std::vector<T>> decode_rows(Rows found) {
  const auto plain = [](std::string_view name) {
    std::string letters = lower_case(name);
    std::erase(letters, '_');
    return letters;
  };
  const auto columns = found.columns.value_or(std::vector<std::string>());
  std::vector<Json> objects(found.rows.size(), Json::object());
  for_each_field<T>([&]<class Field>(const Field& field) {
    const auto place = static_cast<std::size_t>(std::ranges::find(columns, plain(field.rules.name), plain) -
                                                columns.begin());
    constexpr bool is_flag =
        std::same_as<typename Field::Type, bool> || std::same_as<typename Field::Type, std::optional<bool>>;
    for (std::size_t i = 0; place < columns.size() && i < objects.size(); ++i) {
      Json& value = found.rows[i].at(place);
      if (value.is_binary()) value = std::string(bytes_of(value));
      if (is_flag && value.is_number()) value = value != 0;
      if (!value.is_null()) objects[i][std::string(field.rules.name)] = std::move(value);
    }
  });
  auto decoded = decode<std::vector<T>>(std::move(objects));
  if (decoded) return decoded;
  return fail(Code::internal, concat("a row does not fit its struct: ", decoded.error().message),
              "Select a column for each field, and make those optional that may be null.");
}

/// `db::query<Note>(call, "SELECT id, text FROM notes")`
template <Record T>
Result<std::vector<T>> query(const Link& link, std::string sql, std::vector<Json> params = {},
                             std::optional<Handle> transaction = {}) {
  Batch batch{.transaction = transaction};
  batch.statements.push_back({.sql = std::move(sql), .params = std::move(params), .named = true});
  TENON_TRY(results, run(link, std::move(batch)));
  return decode_rows<T>(std::move(results.at(0)));
}

/// A random key of digits and small letters, so that it fits a URL, a file name and a command line. The usual
/// size has 108 bits.
inline std::string nanoid(std::size_t size = 21) {
  constexpr std::string_view alphabet = "0123456789abcdefghijklmnopqrstuvwxyz";
  std::string key;
  std::array<unsigned char, 64> bytes{};
  while (key.size() < size) {
    if (::getrandom(bytes.data(), bytes.size(), 0) < 0) {
      if (errno == EINTR) continue;
      throw std::system_error(errno, std::generic_category(), "getrandom");
    }
    for (const std::size_t byte : bytes) {
      // The few highest values would favour the first letters.
      if (byte < 256 - 256 % alphabet.size() && key.size() < size) key += alphabet[byte % alphabet.size()];
    }
  }
  return key;
}

struct Transaction {
  Handle handle = 0;
  static constexpr auto fields = tenon::fields(field("handle", &Transaction::handle));
};

/// The calling call owns it, and the calls beneath that one can use it, also in other modules. Unless it is
/// committed, it rolls back when its owner ends. It holds nothing until its first batch, and a batch that
/// fails leaves it as it was.
inline constexpr Service<Nothing, Transaction> begin{"db.begin", "Starts a transaction"};
inline constexpr Service<Transaction, void> commit{"db.commit", "Ends a transaction, and keeps its changes"};
inline constexpr Service<Transaction, void> roll_back{"db.rollBack",
                                                      "Ends a transaction, and drops its changes"};

// Notices. They only say that it is worth looking: listen, read the tables, wait, and read them again.

struct Channel {
  std::string channel;
  static constexpr auto fields = tenon::fields(field("channel", &Channel::channel).not_empty());
};

struct Subscription {
  Handle handle = 0;
  static constexpr auto fields = tenon::fields(field("handle", &Subscription::handle));
};

/// It lasts until the calling call ends. All subscriptions of a process share one connection.
inline constexpr Service<Channel, Subscription> listen{"db.listen",
                                                       "Collects a channel's notices from now on"};

struct Waiting {
  Handle subscription = 0;
  std::uint32_t timeout_ms = 1000;
  static constexpr auto fields =
      tenon::fields(field("subscription", &Waiting::subscription, "From db.listen"),
                    field("timeoutMs", &Waiting::timeout_ms, "After this it gives none").defaulted());
};

struct Heard {
  std::vector<std::string> payloads;
  bool missed = false;
  static constexpr auto fields = tenon::fields(
      field("payloads", &Heard::payloads, "Since the last wait. Equal ones may come as one"),
      field("missed", &Heard::missed, "Some may be lost: there were too many, or the connection broke"));
};

inline constexpr Service<Waiting, Heard> wait{"db.wait", "Waits for a subscription's next notices"};

// The journal: streams of entries that only grow. Each module has its own streams.

struct NewEntry {
  std::string stream;
  std::string type;
  Json body;
  std::optional<Handle> transaction;
  static constexpr auto fields =
      tenon::fields(field("stream", &NewEntry::stream, "Such as a conversation's id").not_empty(),
                    field("type", &NewEntry::type).not_empty(), field("body", &NewEntry::body).defaulted(),
                    field("transaction", &NewEntry::transaction,
                          "From db.begin. Others who append to the stream wait for it"));
};

struct Entry {
  std::uint64_t seq = 0;
  std::int64_t time_ms = 0;
  std::string type;
  Json body;
  static constexpr auto fields =
      tenon::fields(field("seq", &Entry::seq, "From 1, without gaps, in the order of the commits"),
                    field("timeMs", &Entry::time_ms, "In milliseconds since 1970"),
                    field("type", &Entry::type), field("body", &Entry::body));
};

inline constexpr Service<NewEntry, Entry> append_entry{"db.append",
                                                       "Adds an entry to a stream of the journal"};

struct Reading {
  std::string stream;
  std::uint64_t after = 0;
  std::uint32_t limit = 100;
  std::optional<Handle> transaction;
  static constexpr auto fields =
      tenon::fields(field("stream", &Reading::stream),
                    field("after", &Reading::after, "The last `seq` that is known").defaulted(),
                    field("limit", &Reading::limit).range(1, 1000).defaulted(),
                    field("transaction", &Reading::transaction, "From db.begin"));
};

struct Entries {
  std::vector<Entry> entries;
  static constexpr auto fields = tenon::fields(field("entries", &Entries::entries));
};

inline constexpr Service<Reading, Entries> read_entries{"db.entries", "Reads a stream of the journal"};

}  // namespace tenon::db
