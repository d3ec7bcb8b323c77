// The bodies of instance.hpp.
#pragma once

#include "tenon/instance.hpp"

namespace tenon {

Instance::~Instance() {
  while (!states_.empty()) {
    // A state's destructor may still ask for an older one.
    const auto newest = std::move(states_.back().second);
    states_.pop_back();
  }
}

std::filesystem::path Instance::root() const {
  return text_of(setup(), "root");
}

std::filesystem::path Instance::start_folder() const {
  return text_of(setup(), "start");
}

std::filesystem::path Instance::folder() const {
  return text_of(setup(), "folder");
}

std::filesystem::path Instance::host_folder(std::string_view which) const {
  return text_of(member(setup(), "hostFolders"), which);
}

std::filesystem::path Instance::state_folder() const {
  return host_folder("state") / "modules" / name();
}

std::filesystem::path Instance::cache_folder() const {
  return host_folder("cache") / "modules" / name();
}

std::vector<std::string> Instance::settings_files() const {
  return decode<std::vector<std::string>>(member(setup(), "settingsFiles"))
      .value_or(std::vector<std::string>());
}

std::vector<std::string> Instance::module_folders() const {
  return decode<std::vector<std::string>>(member(setup(), "moduleFolders"))
      .value_or(std::vector<std::string>());
}

const Json& Instance::setting(std::string_view path) const {
  const Json* value = &member(setup(), "settings");
  for (const auto key : split(path, '.')) value = &member(*value, key);
  return *value;
}

SettingSource Instance::source_of(std::string_view path) const {
  const Json& source = member(member(setup(), "sources"), path);
  if (source.is_null()) return {};
  return {std::string(text_of(source, "origin")), is_true(source, "trusted")};
}

const Json& Instance::setup() const {
  // std::call_once has thread-local data, whose first use waits while another thread loads a library.
  const std::scoped_lock lock(parsing_);
  if (setup_.is_null()) setup_ = parse_json(setup_text_, "setup").value();
  return setup_;
}

}  // namespace tenon
