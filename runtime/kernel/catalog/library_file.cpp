#include "kernel/catalog/library_file.hpp"

#include <link.h>

#include <cstring>

/// The linker's name for this program's own ELF header.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;

namespace tenon::runtime {
namespace {

std::string architecture_of(const ElfW(Ehdr) & header) {
  const auto bits = header.e_ident[EI_CLASS] == ELFCLASS64 ? "64-bit " : "32-bit ";
  switch (header.e_machine) {
    case EM_X86_64:
      return concat(bits, "x86_64");
    case EM_AARCH64:
      return concat(bits, "aarch64");
    case EM_386:
      return concat(bits, "x86");
    case EM_ARM:
      return concat(bits, "arm");
    case EM_RISCV:
      return concat(bits, "riscv");
    default:
      return concat(bits, "ELF machine ", header.e_machine);
  }
}

Error missing_library(std::string_view path) {
  return {Code::unavailable, concat("its library ", path, " does not exist"),
          "Build or reinstall the module."};
}

}  // namespace

std::string library_path(const Installed& installed) {
  const auto library = installed.manifest.library;
  return library.starts_with('/') ? std::string(library)
                                  : concat(installed.parent, '/', installed.subfolder, '/', library);
}

Result<> check_library_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) {
    return fail(errno == ENOENT ? missing_library(path) : system_error("read", path));
  }
  const char* reinstall = "Rebuild or reinstall the module.";
  ElfW(Ehdr) header{};
  if (::pread(file.get(), &header, sizeof header, 0) != sizeof header ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return fail(Code::unavailable, concat(path, " is not a shared library for Linux"), reinstall);
  }
  const auto& own = __ehdr_start;
  if (header.e_machine != own.e_machine || header.e_ident[EI_CLASS] != own.e_ident[EI_CLASS]) {
    return fail(Code::unavailable,
                concat(path, " is for the wrong architecture: ", architecture_of(header), ", not ",
                       architecture_of(own)),
                concat("Install or build the module for ", architecture_of(own), '.'));
  }
  if (header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize >
      static_cast<std::uint64_t>(status.st_size)) {
    return fail(Code::unavailable, concat(path, " is cut short"), reinstall);
  }
  return {};
}

}  // namespace tenon::runtime
