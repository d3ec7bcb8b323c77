#include "undo/mark.hpp"

#include "disk/attributes.hpp"
#include "tenon/support/number.hpp"

namespace tenon::workspace {
namespace {

std::string digest_of_file(const std::string& path, std::uint64_t size) {
  return read_exact(path, path, size).map(digest).value_or("");
}

template <class Number>
void take_number(std::string_view& text, Number& number) {
  const auto word = text.substr(0, text.find(' '));
  number = parse_number<Number>(word).value_or(0);
  text.remove_prefix(std::min(text.size(), word.size() + 1));
}

}  // namespace

Mark Mark::of(const std::string& path, const std::optional<Stamp>& stamp, bool by_content) {
  if (!stamp) return {};
  Mark mark{stamp->type, stamp->mode, stamp->identity, stamp->size, stamp->modified};
  if (stamp->is_pipe) mark.content = "pipe";
  if (stamp->type == FileType::link) mark.content = link_target(path).value_or("");
  if (stamp->type == FileType::file && by_content && stamp->size <= largest_read)
    mark.content = digest_of_file(path, stamp->size);
  return mark;
}

void Mark::add_digest(const std::string& file) {
  content = digest_of_file(file, size);
}

std::string Mark::text() const {
  if (!type) return {};
  return concat(name_of(*type), attributes ? ':' + *attributes : "", ' ', mode, ' ', identity, ' ', size, ' ',
                modified, ' ', content);
}

Mark Mark::parse(std::string_view text) {
  const auto kind = text.substr(0, text.find(' '));
  if (kind.size() == text.size()) return {};
  const auto colon = kind.find(':');
  Mark mark{enum_named<FileType>(kind.substr(0, colon)).value_or(FileType::other)};
  if (colon != std::string_view::npos) mark.attributes = kind.substr(colon + 1);
  text.remove_prefix(kind.size() + 1);
  take_number(text, mark.mode);
  take_number(text, mark.identity);
  take_number(text, mark.size);
  take_number(text, mark.modified);
  mark.content = text;
  return mark;
}

bool Mark::fits(const std::string& path, const std::optional<Stamp>& stamp) const {
  if (!stamp || !type) return !stamp && !type;
  if (stamp->type != type) return false;
  if (type == FileType::link) return link_target(path) == content;
  if (stamp->mode != mode || (attributes && attributes_of(path) != attributes)) return false;
  if (type != FileType::file) return true;
  return stamp->size == size &&
         (content.empty() ? stamp->modified == modified : digest_of_file(path, size) == content);
}

bool Mark::is_like(const Mark& other) const {
  if (type != other.type || (type != FileType::link && mode != other.mode)) return false;
  if (attributes != other.attributes) return false;
  if (!is_file()) return true;
  if (!content.empty() && !other.content.empty()) return content == other.content;
  return identity == other.identity && size == other.size && modified == other.modified;
}

}  // namespace tenon::workspace
