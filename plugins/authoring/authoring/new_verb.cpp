// `tenon module new`: a folder from one of the templates.
#include "building/source.hpp"
#include "common/names.hpp"
#include "verbs.hpp"

namespace tenon::authoring {
namespace {

enum class Language : std::uint8_t { cpp, c, rust, python, typescript, shell };
constexpr auto names_of(Language /*any*/) {
  return std::array{"cpp", "c", "rust", "python", "typescript", "shell"};
}

struct NewInput {
  std::string name;
  Language lang = Language::cpp;
  static constexpr auto fields =
      tenon::fields(field("name", &NewInput::name, "The module's name, and its new folder's").positional(),
                    field("lang", &NewInput::lang, "Its language").defaulted());
};

struct Started {
  std::string name;
  std::string folder;
  std::vector<std::string> files;
  static constexpr auto fields = tenon::fields(
      field("name", &Started::name), field("folder", &Started::folder), field("files", &Started::files));
};

/// The templates are working modules of this name.
constexpr std::string_view template_name = "module-name";

Result<> check_new_name(const std::string& name, const fs::path& prefix) {
  // Models accept 64 letters in a tool's name, and the first tool is NAME_hello.
  constexpr std::size_t longest = 58;
  if (!is_plain_name(name) || name.size() > longest) {
    return fail(
        Code::validation, concat("'", name, "' is no name for a module"),
        contains(name, "/")
            ? "Give the name alone. To choose where its folder goes, use `tenon -C DIR module new NAME`."
            : concat("Use at most ", longest,
                     " lower-case letters, digits, - and _, and start with a letter."));
  }
  if (name == "host" || name == "help" || is_present(prefix / "lib/tenon/modules" / name))
    return fail(Code::conflict, concat("the name '", name, "' belongs to a part of Tenon"),
                "Choose another name.");
  return {};
}

Result<Started> start_module(const NewInput& input, Call& call) {
  const fs::path prefix = call.instance().host_folder("prefix");
  TENON_CHECK(check_new_name(input.name, prefix));
  const fs::path folder = call.instance().start_folder() / input.name;
  TENON_TRY(staged, TemporaryFolder::make_in(folder.parent_path()));
  Started started{input.name, folder};
  for (const std::string_view part : {std::string_view("common"), name_of(input.lang)}) {
    const fs::path source = prefix / "share/tenon/templates" / part;
    const auto files = files_below(source);
    if (!files) return fail(Code::unavailable, files.error().message, "Install Tenon again, with its SDK.");
    for (const auto& stored : *files) {
      TENON_TRY(text, read_file(source / stored));
      // npm renames each .gitignore in a package that it installs.
      const fs::path file = stored == "gitignore" ? ".gitignore" : stored;
      TENON_CHECK(replace_file(staged.path() / file, replace_all(text, template_name, input.name),
                               {.durable = false}));
      if (text.starts_with("#!"))
        fs::permissions(staged.path() / file, fs::perms::owner_exec, fs::perm_options::add);
      if (!has(started.files, file.native())) started.files.push_back(file);
    }
  }
  if (has(std::array{Language::rust, Language::python, Language::typescript}, input.lang))
    link_sdk(call.instance(), staged.path());
  // This replaces an empty folder and nothing else.
  if (::rename(staged.path().c_str(), folder.c_str()) == 0) return started;
  if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR)
    return fail(system_error("create", folder.native()));
  return fail(Code::conflict, concat(folder.native(), " already exists"),
              "Remove it, or choose another name.");
}

std::string first_steps(const Started& started) {
  return replace_all(
      "Started the module in ./@. Next:\n\n"
      "  tenon module build @\n"
      "  tenon module check @\n"
      "  TENON_MODULE_PATH=@/dist tenon @ hello --name Ada\n",
      "@", started.name);
}

}  // namespace

void add_new_verb(Module& module) {
  module.verb("module new", "Start a module in Python, TypeScript, shell, C++, C or Rust", start_module)
      .set("priority", 50)
      .render(first_steps);
}

}  // namespace tenon::authoring
