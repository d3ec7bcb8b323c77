// The user's own settings file, as a verb changes it.
#pragma once

#include "common/json_editing.hpp"
#include "tenon/instance.hpp"
#include "tenon/support/file.hpp"

namespace tenon {

struct UserSettings {
  std::filesystem::path file;
  /// An object, also where the file is missing or has only comments.
  std::string text;
  Json values;
  bool exists = false;

  static Result<UserSettings> read(const Instance& instance) {
    UserSettings it{instance.host_folder("settings") / "tenon.json"};
    const auto stored = read_text(it.file);
    if (!stored && stored.error().code != Code::not_found) return fail(stored.error());
    it.exists = stored.has_value();
    it.text = stored.value_or("");
    json_editing::add_missing_object(it.text);
    TENON_TRY(values, parse_json(it.text, it.file.native(), {.comments = true}));
    if (!values.is_object())
      return fail(Code::validation, concat(it.file.native(), " must hold an object"), "Correct that file.");
    it.values = std::move(values);
    return it;
  }

  /// A new file is private, since it may come to hold keys.
  Result<> save() const {
    return replace_file(file, text, {.mode = exists ? std::nullopt : std::optional<mode_t>(0600)});
  }
};

}  // namespace tenon
