// A bundle's index, manifest, library and signature, and then damage to the archive that is made of them. In
// the index, $1 and #1 stand for the manifest's hash and size, and $2 and #2 for the library's.
#include <archive_entry.h>
#include <sys/mman.h>
#include <zlib.h>

#include "format/reader.hpp"
#include "fuzz.hpp"

namespace {

using Entries = std::vector<std::pair<const char*, std::string_view>>;

std::string tar_of(const Entries& entries) {
  std::string bytes(std::size_t{1} << 17, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_ustar(writer);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, content] : entries) {
    if (content.empty()) continue;
    archive_entry* header = archive_entry_new();
    archive_entry_set_pathname(header, name);
    archive_entry_set_mode(header, AE_IFREG | 0644);
    archive_entry_set_size(header, static_cast<la_int64_t>(content.size()));
    archive_write_header(writer, header);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(header);
  }
  archive_write_free(writer);
  bytes.resize(size);
  return bytes;
}

void replace_all(std::string& text, std::string_view mark, const std::string& value) {
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += value.size())
    text.replace(at, mark.size(), value);
}

/// It cancels nothing, and finds every manifest valid, so that more reaches the checks after that one.
tenon_host lenient_host() {
  tenon_host host{.size = sizeof(tenon_host)};
  host.cancelled = [](const tenon_host*, tenon_call) { return 0; };
  host.call = [](const tenon_host*, tenon_call, const tenon_request*, const tenon_sink* sink) {
    tenon::detail::finish_sink(*sink, tenon::Reply{tenon::Json::object()});
  };
  return host;
}

}  // namespace

void fuzz(std::string_view input) {
  using namespace tenon::bundle;
  std::string index(take_part(input));
  const auto manifest = take_part(input);
  const auto library = take_part(input);
  const auto signature = take_part(input);
  for (const auto& [number, content] : {std::pair('1', manifest), std::pair('2', library)}) {
    replace_all(index, tenon::concat('$', number), tenon::sha256_hex(content));
    replace_all(index, tenon::concat('#', number), tenon::concat(content.size()));
  }
  std::string tar = tar_of(
      {{index_name, index},
       {signature_name, signature},
       {library.empty() ? "modules/a/any/module.json" : "modules/a/linux-x86_64/module.json", manifest},
       {"modules/a/linux-x86_64/liba.so", library}});
  for (; input.size() >= 3 && !tar.empty(); input.remove_prefix(3))
    tar[((static_cast<unsigned char>(input[0]) * 256U) + static_cast<unsigned char>(input[1])) % tar.size()] =
        input[2];

  tenon::Descriptor file(::memfd_create("bundle", 0));
  gzFile zipped = gzdopen(::dup(file.get()), "w2");
  gzwrite(zipped, tar.data(), static_cast<unsigned>(tar.size()));
  gzclose(zipped);
  ::lseek(file.get(), 0, SEEK_SET);

  const tenon_host host = lenient_host();
  tenon::Instance instance(&host, R"({"settings": {"bundle": {"maxUnpackedMiB": 1}}})");
  const tenon::Call call(instance, 1, {});
  const auto reader = Reader::open(call, std::move(file), "a.tenon");
  if (!passed(reader)) return;
  passed(
      (*reader)->read_files([](const Build& build, const File& listed, std::string_view) -> tenon::Result<> {
        const std::filesystem::path path = build.entry(listed);
        expect(path.is_relative() && path == path.lexically_normal() && !tenon::has(path, ".."),
               "a file stays inside");
        return {};
      }));
}
