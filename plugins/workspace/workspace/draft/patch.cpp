#include "draft/patch.hpp"

#include <set>

#include "common/diff.hpp"
#include "common/digest.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::workspace {
namespace {

std::string git_quoted(std::string_view prefix, std::string_view name) {
  const std::string whole = concat(prefix, name.substr(name.starts_with('/') && !prefix.empty() ? 1 : 0));
  const bool legible = printable(whole) == whole;
  std::string escaped;
  for (const char letter : whole) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || (byte >= 0x7F && !legible)) {
      escaped += concat('\\', byte >> 6, byte >> 3 & 7, byte & 7);
    } else {
      escaped += concat(letter == '"' || letter == '\\' ? "\\" : "", letter);
    }
  }
  return escaped == whole ? whole : concat('"', escaped, '"');
}

/// Blocks that are stored as they are make a valid stream, and spare each start the loading of zlib.
std::string zlib_stream(std::string_view bytes) {
  constexpr std::uint32_t adler_base = 65521;
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const char byte : bytes) {
    low = (low + static_cast<unsigned char>(byte)) % adler_base;
    high = (high + low) % adler_base;
  }
  std::string stream = "\x78\x01";
  for (bool last = false; !last;) {
    const auto block = bytes.substr(0, 0xFFFF);
    bytes.remove_prefix(block.size());
    last = bytes.empty();
    stream += static_cast<char>(last);
    for (const auto size : {block.size(), ~block.size()})
      stream += {static_cast<char>(size), static_cast<char>(size >> 8)};
    stream += block;
  }
  for (const auto sum : {high, low}) stream += {static_cast<char>(sum >> 8), static_cast<char>(sum)};
  return stream;
}

std::string binary_literal(std::string_view bytes) {
  constexpr std::string_view digits =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
  constexpr std::size_t line_bytes = 52;
  const std::string stream = zlib_stream(bytes);
  std::string text = concat("literal ", bytes.size(), '\n');
  for (std::size_t start = 0; start < stream.size(); start += line_bytes) {
    std::string line = stream.substr(start, line_bytes);
    text += digits[9 + line.size()];
    line.resize((line.size() + 3) / 4 * 4);
    for (std::size_t at = 0; at < line.size(); at += 4) {
      std::uint32_t group = 0;
      for (const char byte : line.substr(at, 4)) group = group << 8 | static_cast<unsigned char>(byte);
      for (std::uint32_t unit = 85 * 85 * 85 * 85; unit > 0; unit /= 85) text += digits[group / unit % 85];
    }
    text += '\n';
  }
  return text + '\n';
}

std::string_view mode_of(const Side& side) {
  return side.version.type == FileType::link ? "120000" : side.version.is_executable() ? "100755" : "100644";
}

std::string id_of(const Side& side) {
  return side.exists() ? blob_id(side.version.bytes()) : std::string(40, '0');
}

std::string label_of(const Side& side, std::string_view prefix) {
  return side.exists() ? git_quoted(prefix, side.name) : "/dev/null";
}

/// The tab tells where a name with spaces ends.
std::string heading_of(const Side& side, std::string_view prefix) {
  return concat(label_of(side, prefix), side.exists() && contains(side.name, " ") ? "\t\n" : "\n");
}

/// Nothing for what is not text.
std::optional<std::string> text_hunks(std::string old, std::string fresh, Reader reader) {
  const auto is_text = [](std::string_view bytes) { return bytes.find('\0') == std::string_view::npos; };
  if (reader == Reader::person && !(is_text(old) && is_text(fresh))) {
    old = decode_text(std::move(old));
    fresh = decode_text(std::move(fresh));
  }
  if (!is_text(old) || !is_text(fresh)) return std::nullopt;
  std::string hunks = unified_hunks(old, fresh);
  if (reader == Reader::program && !is_utf8(hunks)) return std::nullopt;
  return as_utf8(std::move(hunks));
}

std::string file_section(const Side& old, const Side& fresh, Reader reader) {
  std::string text =
      concat("diff --git ", git_quoted("a/", old.name), ' ', git_quoted("b/", fresh.name), '\n');
  const bool both = old.exists() && fresh.exists();
  const bool same_mode = both && mode_of(old) == mode_of(fresh);
  if (!old.exists()) text += concat("new file mode ", mode_of(fresh), '\n');
  if (!fresh.exists()) text += concat("deleted file mode ", mode_of(old), '\n');
  if (both && !same_mode) text += concat("old mode ", mode_of(old), "\nnew mode ", mode_of(fresh), '\n');
  if (old.name != fresh.name)
    text +=
        concat("rename from ", git_quoted("", old.name), "\nrename to ", git_quoted("", fresh.name), '\n');
  const std::string by_name =
      concat("Binary files ", label_of(old, "a/"), " and ", label_of(fresh, "b/"), " differ\n");
  if (reader == Reader::skimmer) return old.name == fresh.name ? text + by_name : text;
  if (both && old.version.bytes() == fresh.version.bytes()) return text;

  const auto hunks = text_hunks(std::string(old.version.bytes()), std::string(fresh.version.bytes()), reader);
  const std::size_t digits = hunks || reader == Reader::person ? 12 : 40;
  text += concat("index ", id_of(old).substr(0, digits), "..", id_of(fresh).substr(0, digits),
                 same_mode ? concat(' ', mode_of(old)) : "", '\n');
  if (hunks)
    return hunks->empty()
               ? text
               : concat(text, "--- ", heading_of(old, "a/"), "+++ ", heading_of(fresh, "b/"), *hunks);
  if (reader == Reader::person) return text + by_name;
  return concat(text, "GIT binary patch\n", binary_literal(fresh.version.bytes()),
                binary_literal(old.version.bytes()));
}

}  // namespace

std::string patch_of(const Side& old, const Side& fresh, Reader reader) {
  if (old.version.type == fresh.version.type) return file_section(old, fresh, reader);
  return (old.exists() ? file_section(old, {old.name}, reader) : "") +
         (fresh.exists() ? file_section({fresh.name}, fresh, reader) : "");
}

std::string patch_of(const Overlay& overlay, Reader reader,
                     const std::function<std::string(const std::string&)>& name_of) {
  const auto& slots = overlay.slots();
  // A file that takes another's place, or whose own is taken, is told as plain changes.
  const auto is_rename = [&](const Overlay::Slot& slot) {
    return slot.now.type == FileType::file && !slot.before.is_blob() && !slot.origin.empty() &&
           !slots.at(slot.origin).now.is_blob();
  };
  std::set<std::string_view> renamed;
  for (const auto& [path, slot] : slots) {
    if (is_rename(slot)) renamed.insert(slot.origin);
  }
  std::string text;
  for (const auto& [path, slot] : slots) {
    if (!slot.differs() || renamed.contains(path)) continue;
    const std::string name = name_of(path);
    const Side old =
        is_rename(slot) ? Side{name_of(slot.origin), slots.at(slot.origin).before} : Side{name, slot.before};
    text += patch_of(old, {name, slot.now}, reader);
  }
  return text;
}

}  // namespace tenon::workspace
