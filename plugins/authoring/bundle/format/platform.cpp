#include "format/platform.hpp"

#include <link.h>

#include "tenon/support/text.hpp"

/// The linker's name for this library's own ELF header.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((visibility("hidden"))) const Elf64_Ehdr __ehdr_start;

namespace tenon::bundle {

std::optional<std::string> platform_of(std::string_view library) {
  if (library.size() < elf_header_size || !library.starts_with(ELFMAG)) return {};
  const bool wide = library[EI_CLASS] == ELFCLASS64;
  const bool little = library[EI_DATA] == ELFDATA2LSB;
  const auto half_word = [&](std::size_t at) {
    return static_cast<unsigned char>(library[at + (little ? 0 : 1)]) |
           static_cast<unsigned char>(library[at + (little ? 1 : 0)]) << 8;
  };
  if (half_word(offsetof(Elf64_Ehdr, e_type)) != ET_DYN) return {};

  struct Known {
    int machine;
    bool wide;
    bool little;
    const char* name;
  };
  const int machine = half_word(offsetof(Elf64_Ehdr, e_machine));
  // These names are stored in bundles. A new one would rename a platform that has the general form below.
  for (const Known& it : {Known{EM_X86_64, true, true, "x86_64"}, Known{EM_AARCH64, true, true, "aarch64"},
                          Known{EM_RISCV, true, true, "riscv64"}, Known{EM_PPC64, true, true, "ppc64le"},
                          Known{EM_S390, true, false, "s390x"}, Known{EM_386, false, true, "x86"},
                          Known{EM_ARM, false, true, "arm"}}) {
    if (it.machine == machine && it.wide == wide && it.little == little) return concat("linux-", it.name);
  }
  return concat("linux-elf", machine, wide ? "-64" : "-32", little ? "le" : "be");
}

std::string own_platform() {
  return platform_of({reinterpret_cast<const char*>(&__ehdr_start), elf_header_size}).value();
}

}  // namespace tenon::bundle
