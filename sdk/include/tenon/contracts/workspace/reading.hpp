// Reading files and folders.
#pragma once

#include "tenon/contracts/workspace/rules.hpp"

namespace tenon::workspace {

struct Reading {
  std::string path;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> length;
  static constexpr auto fields = tenon::fields(
      field("path", &Reading::path), field("offset", &Reading::offset).defaulted(),
      field("length", &Reading::length, "Most bytes. Without it, more than 64 MiB is an error"));
};

struct FileFacts {
  std::string path;
  std::uint64_t size = 0;
  std::uint32_t mode = 0;
  std::optional<std::string> version;
  static constexpr auto fields = tenon::fields(
      field("path", &FileFacts::path, "With links followed"),
      field("size", &FileFacts::size, "Of the whole file"),
      field("mode", &FileFacts::mode, "Permission bits"),
      field("version", &FileFacts::version, "Stands for the content, where all of it was read"));
};

/// The content is the reply's bytes: see read_content(). Anything but a regular file is `validation`.
inline constexpr Service<Reading, FileFacts> read{"workspace.read", "Reads a file"};

struct Content {
  FileFacts facts;
  std::string bytes;
};

inline Result<Content> read_content(const Link& link, const Reading& reading, CallOptions options = {}) {
  TENON_TRY(reply, link.call<Reply>("service", read.name, reading, std::move(options)));
  TENON_TRY(facts, decode<FileFacts>(std::move(reply.json)));
  return Content{std::move(facts), std::move(reply.bytes)};
}

struct Paths {
  std::vector<std::string> paths;
  static constexpr auto fields = tenon::fields(field("paths", &Paths::paths));
};

/// For a change of many files, since the rules are worked out once. It gives those of the paths that are
/// regular files, are named as results name them and may be changed, while they fit into 64 MiB. Their
/// contents are the reply's bytes, one after the other. `inspect` and `read` tell what is wrong with any
/// other.
inline constexpr Service<Paths, std::vector<FileFacts>> read_changeable{"workspace.readChangeable",
                                                                        "Reads files that are to be changed"};

struct Location {
  std::string path = ".";
  static constexpr auto fields = tenon::fields(field("path", &Location::path).defaulted());
};

enum class FileType : std::uint8_t { file, folder, link, other };
constexpr auto names_of(FileType /*any*/) {
  return std::array{"file", "folder", "link", "other"};
}

struct Entry {
  std::string name;
  FileType type = FileType::file;
  std::uint64_t size = 0;
  std::optional<std::string> target;
  static constexpr auto fields =
      tenon::fields(field("name", &Entry::name), field("type", &Entry::type), field("size", &Entry::size),
                    field("target", &Entry::target, "Of a link"));
};

struct Inspected {
  std::string path;
  std::optional<FileType> type;
  std::optional<std::string> target;
  static constexpr auto fields =
      tenon::fields(field("path", &Inspected::path, "With the links before its last name followed"),
                    field("type", &Inspected::type, "Absent where nothing is"),
                    field("target", &Inspected::target, "Of a link"));
};

/// A link in the last place stands for itself. A refusal is an error.
inline constexpr Service<Question, Inspected> inspect{"workspace.inspect", "What is at a path"};

struct Listing {
  std::string path;
  std::vector<Entry> entries;
  static constexpr auto fields =
      tenon::fields(field("path", &Listing::path), field("entries", &Listing::entries, "By name"));
};

/// Hidden entries are left out. "/" and the other folders above the view show the ways into it.
inline constexpr Service<Location, Listing> list{"workspace.list", "Lists a folder"};

struct SearchArea {
  std::string path;
  std::string real_path;
  FileType type = FileType::folder;
  std::vector<std::string> hidden;
  std::vector<std::string> opened;
  static constexpr auto fields = tenon::fields(
      field("path", &SearchArea::path, "With links followed"), field("realPath", &SearchArea::real_path),
      field("type", &SearchArea::type),
      field("hidden", &SearchArea::hidden,
            "For tenon::Glob, over absolute real paths. Each ends in /**, so one match a file is enough"),
      field("opened", &SearchArea::opened, "The same for the setting workspace.allow").defaulted());
};

/// For a program that walks real folders, such as ripgrep. It must follow no link, and drop what is hidden.
/// Whether a file holds secrets depends on its content, so ask workspace.decide before showing any of that.
inline constexpr Service<Location, SearchArea> search_area{
    "workspace.searchArea", "Where a file or folder really is, and what it hides"};

}  // namespace tenon::workspace
