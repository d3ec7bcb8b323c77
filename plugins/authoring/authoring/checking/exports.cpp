#include <link.h>

#include <cstring>

#include "checking/inspection.hpp"

namespace tenon::authoring {
namespace {

template <class Struct>
std::optional<Struct> struct_at(std::string_view file, std::uint64_t offset) {
  if (offset > file.size() || file.size() - offset < sizeof(Struct)) return std::nullopt;
  Struct value{};
  std::memcpy(&value, file.data() + offset, sizeof value);
  return value;
}

/// Nothing where `file` is no whole shared library of this machine's word size.
std::optional<std::vector<std::string>> exported_symbols(std::string_view file) {
  const auto header = struct_at<ElfW(Ehdr)>(file, 0);
  if (!header || !file.starts_with(ELFMAG) || header->e_type != ET_DYN || header->e_ehsize != sizeof *header)
    return std::nullopt;
  const auto section = [&](std::uint64_t number) {
    return struct_at<ElfW(Shdr)>(file, header->e_shoff + number * sizeof(ElfW(Shdr)));
  };
  std::vector<std::string> exported;
  for (std::size_t i = 0; i < header->e_shnum; ++i) {
    const auto table = section(i);
    if (!table) return std::nullopt;
    if (table->sh_type != SHT_DYNSYM) continue;
    const auto names = section(table->sh_link);
    if (!names || names->sh_offset > file.size()) return std::nullopt;
    const auto texts = file.substr(names->sh_offset, names->sh_size);
    for (std::uint64_t at = 0; at < table->sh_size; at += sizeof(ElfW(Sym))) {
      const auto symbol = struct_at<ElfW(Sym)>(file, table->sh_offset + at);
      if (!symbol || symbol->st_name >= texts.size()) return std::nullopt;
      if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS ||
          ELF64_ST_BIND(symbol->st_info) == STB_LOCAL)
        continue;
      const auto name = texts.substr(symbol->st_name, 256);
      exported.emplace_back(name.substr(0, name.find('\0')));
    }
  }
  return exported;
}

}  // namespace

bool check_exports(const fs::path& library, Report& report) {
  const auto unloadable = [&](std::string cause, const char* fix = "Build the module again.") {
    report.fault(Topic::exports, std::move(cause), fix);
    return false;
  };
  report.ran(Topic::exports);
  const auto file = read_file(library, std::size_t{2} << 30);
  if (!file) return unloadable(file.error().message);
  auto symbols = exported_symbols(*file);
  if (!symbols)
    return unloadable(concat(library.filename().native(), " is no whole shared library for this machine"));
  if (std::erase(*symbols, "tenon_module_entry") == 0)
    return unloadable("it does not export tenon_module_entry",
                      "Define it with TENON_MODULE, or as tenon/abi.h declares it.");
  // Some linkers, and older versions of Rust, export these from every library.
  for (const char* usual : {"_init", "_fini", "_edata", "_end", "__bss_start", "rust_eh_personality"})
    std::erase(*symbols, usual);
  if (symbols->empty()) return true;
  constexpr std::size_t most_shown = 5;
  const auto count = symbols->size();
  std::ranges::sort(*symbols);
  symbols->resize(std::min(count, most_shown));
  report.fault(
      Topic::exports,
      concat("it also exports ", join(*symbols, ", "),
             count > most_shown ? concat(" and ", count - most_shown, " more") : ""),
      "Another library's symbols of those names could take their place. Build with tenon_add_module(), or "
      "link with `pkg-config --libs tenon`.");
  return true;
}

}  // namespace tenon::authoring
