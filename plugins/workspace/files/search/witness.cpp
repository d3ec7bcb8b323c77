#include "search/witness.hpp"

#include "common/secret_files.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/open_exact.hpp"
#include "text/document.hpp"

namespace tenon::files {

Witness::Witness(std::string_view real) : file_(open_exact(real, O_RDONLY | O_NONBLOCK | O_NOCTTY)) {}

bool Witness::may_be_a_key() const {
  return starts_as_a_private_key(file_.get());
}

bool Witness::is_binary() const {
  constexpr std::size_t enough = 8000;
  return Document{"", decode_text(bytes_at(0, enough))}.is_binary();
}

std::string Witness::bytes_at(std::uint64_t offset, std::size_t size) const {
  if (decoded_) return decoded_->substr(std::min<std::uint64_t>(offset, decoded_->size()), size);
  std::string found(size, '\0');
  found.resize(static_cast<std::size_t>(
      std::max<ssize_t>(0, ::pread(file_.get(), found.data(), size, static_cast<off_t>(offset)))));
  return found;
}

bool Witness::confirms(std::uint64_t offset, std::string_view text) {
  if (!file_) return false;
  if (bytes_at(offset, text.size()) == text) return true;
  if (!decoded_) decoded_ = decode_text(read_all(file_.get(), "").value_or(""));
  return bytes_at(offset, text.size()) == text;
}

std::optional<std::string> Witness::excerpt(const Hit& hit) {
  const auto start = utf8_prefix(hit.text, widest_hit);
  if (!confirms(hit.offset, start)) return std::nullopt;
  if (start.size() == hit.text.size()) return legible(start);
  if (hit.column <= widest_hit / 2) return legible(start) + " [...]";
  constexpr std::size_t before_the_match = widest_hit / 4;
  constexpr std::size_t longest_character = 4;
  const std::string read =
      bytes_at(hit.offset + hit.column - 1 - before_the_match, widest_hit + (2 * longest_character));
  std::string_view rest = read;
  for (std::size_t i = 1; i < longest_character && !rest.empty() && (rest.front() & 0xC0) == 0x80; ++i)
    rest.remove_prefix(1);
  rest = without_ending(rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1));
  const auto shown = utf8_prefix(rest, widest_hit);
  return concat("[...] ", legible(shown), shown.size() < rest.size() ? " [...]" : "");
}

}  // namespace tenon::files
