#include "contributions.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/spaces.hpp"

namespace tenon::storage {
namespace {

struct DescribedInput : KeyInSpace {
  std::string type = std::string(usual_type);
  std::vector<std::string> meta;
  std::optional<std::uint64_t> size;
  static constexpr auto fields = std::tuple_cat(
      KeyInSpace::fields,
      tenon::fields(field("type", &DescribedInput::type, "The content type").defaulted(),
                    field("meta", &DescribedInput::meta, "NAME=VALUE").pattern("^[^=]+=").defaulted(),
                    field("size", &DescribedInput::size, "Refuses content of another size").at_most(1e15)));

  Put put() const {
    Put wanted{{key, space}, type, {}, size};
    for (const auto& pair : meta)
      wanted.metadata[pair.substr(0, pair.find('='))] = pair.substr(pair.find('=') + 1);
    return wanted;
  }
};

struct PutInput : DescribedInput {
  std::optional<std::string> file;
  static constexpr auto fields = std::tuple_cat(
      DescribedInput::fields,
      tenon::fields(field("file", &PutInput::file, "By default the standard input").positional().path()));
};

struct GetInput : KeyInSpace {
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> length;
  static constexpr auto fields = std::tuple_cat(
      KeyInSpace::fields, tenon::fields(field("offset", &GetInput::offset, "Bytes to skip").defaulted(),
                                        field("length", &GetInput::length, "At most this many bytes")));
};

struct UrlInput : DescribedInput {
  bool upload = false;
  std::uint32_t expires_seconds = Presigning().expires_seconds;
  static constexpr auto fields = std::tuple_cat(
      DescribedInput::fields,
      tenon::fields(field("upload", &UrlInput::upload, "For a PUT, which --type, --meta and --size describe"),
                    field("expiresSeconds", &UrlInput::expires_seconds).range(1, 604'800).defaulted()));
};

Result<Object> put_typed(const PutInput& input, Call& call) {
  if (!input.file)
    return put_object(input.put(), [&](std::span<char> buffer) { return call.read(buffer); }, call);
  const Descriptor file(::open(input.file->c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct ::stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return fail(system_error("read", *input.file));
  if (!S_ISREG(status.st_mode))
    return fail(Code::validation, concat(*input.file, " is not a regular file"),
                "Name a file, or use the standard input.");
  const auto source = [&](std::span<char> buffer) -> Result<std::size_t> {
    const auto count = ::read(file.get(), buffer.data(), buffer.size());
    if (count < 0) return fail(system_error("read", *input.file));
    return static_cast<std::size_t>(count);
  };
  return put_object(input.put(), source, call);
}

Result<> get_typed(const GetInput& input, Call& call) {
  const auto print = [&](std::string_view bytes) {
    call.print(bytes);
    return Result<>();
  };
  TENON_CHECK(get_object({Name{input.key, input.space}, input.offset, input.length}, print, call));
  return {};
}

Result<Object> stat_typed(const KeyInSpace& input, Call& call) {
  TENON_TRY(row, find_object(Name{input.key, input.space}, call));
  if (!row) return fail(no_such_object(input.key));
  return std::move(row->object);
}

Result<> delete_typed(const KeyInSpace& input, Call& call) {
  TENON_CHECK(remove_object({Name{input.key, input.space}}, call));
  return {};
}

Result<Page> list_typed(const PageInSpace& input, Call& call) {
  return list_objects({input.prefix, input.after, input.limit, input.space}, call);
}

Result<Presigned> url_typed(const UrlInput& input, Call& call) {
  return presign_object({input.put(), input.upload ? Method::put : Method::get, input.expires_seconds}, call);
}

std::string page_text(const Page& page) {
  std::string text;
  for (const Object& object : page.objects) {
    const std::string size = concat(object.size);
    text += concat(object.modified, std::string(14 - std::min<std::size_t>(size.size(), 13), ' '), size, "  ",
                   printable(object.key), '\n');
  }
  return page.next ? text + "More follow: give the last key as --after.\n" : text;
}

}  // namespace

void add_verbs(Module& module) {
  module.verb("storage put", "Store a file or the standard input under a key", put_typed)
      .render([](const Object& object) { return concat("Stored ", object.size, " bytes.\n"); });
  module.verb("storage get", "Print an object's content", get_typed).read_only().output(Output::raw);
  module.verb("storage stat", "Show an object's size, type and metadata", stat_typed).read_only();
  module.verb("storage delete", "Delete an object", delete_typed).idempotent();
  module.verb("storage list", "List objects", list_typed).read_only().render(page_text);
  module.verb("storage url", "Make a URL that expires, to download or upload one object", url_typed)
      .render([](const Presigned& made) { return made.url + '\n'; });
}

}  // namespace tenon::storage
