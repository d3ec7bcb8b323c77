#include "tenon/support/base64.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/image.hpp"
#include "text/document.hpp"
#include "tools/tools.hpp"

namespace tenon::files {
namespace {

constexpr std::size_t most_shown_bytes = std::size_t{64} << 10;
constexpr std::uint64_t largest_image = std::uint64_t{5} << 20;
constexpr std::uint64_t piece_size = std::uint64_t{16} << 20;

struct ReadInput {
  std::string path;
  std::uint64_t offset = 1;
  std::uint32_t limit = 2000;
  static constexpr auto fields =
      tenon::fields(field("path", &ReadInput::path, "From the project root, or absolute"),
                    field("offset", &ReadInput::offset, "The first line, from 1").defaulted(),
                    field("limit", &ReadInput::limit, "Most lines").at_least(1).defaulted());
};

struct Image {
  std::string media_type;
  std::string data;
  static constexpr auto fields =
      tenon::fields(field("mediaType", &Image::media_type), field("data", &Image::data, "In base 64"));
};

struct FileExcerpt {
  std::string path;
  std::uint64_t size = 0;
  std::optional<std::string> content;
  std::optional<std::uint64_t> start_line;
  std::optional<std::uint64_t> end_line;
  std::optional<std::uint64_t> total_lines;
  std::optional<Image> image;
  std::optional<std::string> note;
  static constexpr auto fields = tenon::fields(
      field("path", &FileExcerpt::path), field("size", &FileExcerpt::size, "Of the whole file, in bytes"),
      field("content", &FileExcerpt::content), field("startLine", &FileExcerpt::start_line),
      field("endLine", &FileExcerpt::end_line),
      field("totalLines", &FileExcerpt::total_lines,
            "Absent where a very large file was not read to its end"),
      field("image", &FileExcerpt::image), field("note", &FileExcerpt::note));
};

/// Picks a range of lines from text that comes in pieces.
class LineWindow {
 public:
  LineWindow(std::uint64_t first, std::uint64_t count) : first_(first), count_(count) {}

  void feed(std::string_view piece) {
    if (piece.empty()) return;
    open_ = !piece.ends_with('\n');
    text_.reserve(std::min(piece.size(), most_shown_bytes));
    while (!piece.empty()) {
      const auto part = piece.substr(0, std::min(piece.find('\n'), piece.size() - 1) + 1);
      piece.remove_prefix(part.size());
      if (passed_ + 1 >= first_ && !is_full()) text_ += part.substr(0, most_shown_bytes + 1);
      if (part.ends_with('\n')) ++passed_;
    }
  }

  bool is_full() const {
    return text_.size() > most_shown_bytes || (passed_ >= first_ && passed_ - first_ + 1 >= count_);
  }
  std::uint64_t lines_seen() const { return passed_ + (open_ ? 1 : 0); }

  /// `whole` says that all of the file was fed.
  void describe(FileExcerpt& excerpt, bool whole) const {
    std::string_view shown = utf8_prefix(text_, most_shown_bytes);
    const bool cut = shown.size() < text_.size() && !contains(shown, "\n");
    if (shown.size() < text_.size() && !cut) shown = shown.substr(0, shown.rfind('\n') + 1);
    const std::uint64_t last = first_ + lines_of(shown).size() - 1;
    excerpt.content = PlainText(shown).text();
    excerpt.start_line = first_;
    excerpt.end_line = last;
    if (whole) excerpt.total_lines = lines_seen();
    std::vector<std::string> notes;
    if (cut) notes.push_back(concat("Line ", last, " is cut at 64 KiB; the shell can show the rest."));
    if (!whole || last < lines_seen())
      notes.push_back(concat("There is more: go on with offset ", last + 1, '.'));
    if (!is_utf8(shown)) notes.emplace_back("Bytes that are not UTF-8 show as U+FFFD. Edits keep them.");
    if (!notes.empty()) excerpt.note = join(notes, " ");
  }

 private:
  std::uint64_t first_;
  std::uint64_t count_;
  std::uint64_t passed_ = 0;
  bool open_ = false;
  std::string text_;
};

Result<FileExcerpt> read_lines(const ReadInput& input, Call& call) {
  std::string path;
  const auto read_start = [&](const std::string& tried) {
    path = tried;
    return workspace::read_content(call, {path, 0, piece_size});
  };
  TENON_TRY(start, with_look_alike(call, input.path, read_start));
  FileExcerpt excerpt{start.facts.path, start.facts.size};
  if (const auto type = image_media_type(start.bytes)) {
    if (excerpt.size <= largest_image) excerpt.image = {std::string(*type), base64(start.bytes)};
    if (!excerpt.image)
      excerpt.note = concat("This ", *type, " file is over 5 MiB. Scale it down to look at it.");
    return excerpt;
  }
  const Document document = Document::parse(start.bytes);
  if (document.is_binary()) {
    excerpt.note =
        concat("This is a binary file of ", excerpt.size, " bytes. The shell's file and od can inspect it.");
    return excerpt;
  }
  const std::uint64_t first = std::max<std::uint64_t>(1, input.offset);
  LineWindow window(first, input.limit);
  window.feed(document.body);
  std::uint64_t position = start.bytes.size();
  for (; position < excerpt.size && !window.is_full(); position += piece_size) {
    TENON_CHECK(call.proceed());
    if (document.mark.size() == 2)
      return fail(Code::validation,
                  concat("only the first 16 MiB of ", excerpt.path, " can be read, as it is UTF-16"),
                  "Convert it with iconv.");
    TENON_TRY(piece, workspace::read_content(call, {path, position, piece_size}));
    window.feed(piece.bytes);
  }
  if (first > std::max<std::uint64_t>(1, window.lines_seen()))
    return fail(Code::validation, concat(excerpt.path, " has only ", window.lines_seen(), " lines"),
                "Give a smaller offset.");
  window.describe(excerpt, position >= excerpt.size);
  return excerpt;
}

std::string excerpt_text(const FileExcerpt& excerpt) {
  if (excerpt.image) return concat('[', excerpt.image->media_type, ", ", excerpt.size, " bytes]\n");
  std::string text = excerpt.content.value_or("");
  if (!excerpt.note) return text.empty() ? "[an empty file]\n" : text;
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  const bool goes_on = excerpt.total_lines && excerpt.end_line < excerpt.total_lines;
  return concat(text, '[', goes_on ? concat("It has ", *excerpt.total_lines, " lines. ") : "", *excerpt.note,
                "]\n");
}

}  // namespace

void add_read_file(Module& module) {
  module.tool("read_file", "Read a text file or look at an image", read_lines)
      .read_only()
      .untrusted()
      .render(excerpt_text)
      .set("rendersForModels", true)
      .prompt(
          "Read a file before you change it. For a long one, find the place with grep and give offset and "
          "limit.");
}

}  // namespace tenon::files
