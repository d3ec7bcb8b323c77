// tenon-describe MANIFEST OUTPUT [LIBRARY]: writes a module's installed module.json, which is its
// manifest and what its library describes. A script's MANIFEST has its "code" already. tenon_add_module()
// runs it.

#include <cstdio>

#include "cli/render.hpp"
#include "kernel/boot/library.hpp"
#include "schema/schema.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

Result<> add_code(Json& manifest, const std::filesystem::path& library) {
  TENON_CHECK(check_library_file(std::filesystem::absolute(library)));
  TENON_TRY(table, load_library(std::filesystem::absolute(library)));
  TENON_TRY(text, describe_library(*table));
  TENON_TRY(description, parse_json(text, "its description"));
  const Json& descriptors = member(description, "contributions");
  TENON_CHECK(check_descriptors(descriptors));
  manifest["library"] = library.filename().native();
  manifest["code"] = {{"abi", {table->abi_major, table->abi_level}}, {"contributions", descriptors}};
  return {};
}

Result<> check_schemas(const Json& manifest) {
  for (const Json& descriptor : descriptors_in(manifest)) {
    if (!is_true(descriptor, "handler")) continue;
    for (const char* key : {"inputSchema", "outputSchema"}) {
      if (!descriptor.contains(key)) continue;
      if (const auto compiled = schema::Schema::compile(descriptor[key]); !compiled) {
        return fail(
            Code::validation,
            concat("the ", key, " of '", text_of(descriptor, "name"), "': ", compiled.error().message),
            compiled.error().hint);
      }
    }
  }
  return {};
}

Result<> write_manifest(const std::vector<std::string>& arguments) {
  if (arguments.size() != 2 && arguments.size() != 3) {
    return fail(Code::validation, "wrong arguments", "Usage: tenon-describe MANIFEST OUTPUT [LIBRARY]");
  }
  TENON_TRY(text, read_text(arguments[0]));
  TENON_TRY(manifest, parse_manifest(text, arguments[0]));
  manifest.erase("$schema");
  auto checked = (arguments.size() == 3 ? add_code(manifest, arguments[2]) : Result<>()).and_then([&] {
    return check_schemas(manifest).and_then([&] { return check_manifest(manifest); });
  });
  if (!checked) {
    return fail(checked.error().code,
                concat("module '", text_of(manifest, "name"), "': ", checked.error().message),
                checked.error().hint);
  }
  return replace_file(arguments[1], dump(manifest, 2) + '\n', {.durable = false});
}

}  // namespace
}  // namespace tenon::runtime

int main(int argc, char** argv) {
  const auto written = tenon::runtime::write_manifest({argv + std::min(argc, 1), argv + argc});
  if (!written) std::fputs(tenon::runtime::render_error(written.error(), {}).c_str(), stderr);
  return written ? 0 : 1;
}
