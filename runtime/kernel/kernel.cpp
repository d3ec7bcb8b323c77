#include "host/core.hpp"

namespace tenon::runtime {
namespace {

std::map<std::string, std::string> instances_in(const Settings& settings) {
  using Instances = std::map<std::string, std::string>;
  const Json& instances = value_at(settings.own().values, "modules.instances");
  return instances.is_null() ? Instances() : decode<Instances>(instances).value();
}

}  // namespace

Core::Core(Environment given_environment, Places given_places, Settings given_settings, Checking checking)
    : environment(std::move(given_environment)),
      places(std::move(given_places)),
      settings(std::move(given_settings)),
      log(environment("TENON_LOG")),
      builtins(*this),
      catalog(places.module_folders, places.cache, builtins.installed(), instances_in(settings), checking),
      booter(*this, places.cache / "index/libraries"),
      reloader(*this),
      dispatcher(*this) {}

const std::string& Core::common_setup() const {
  std::call_once(setup_made_, [this] {
    Json setup;
    setup["root"] = places.root.native();
    setup["start"] = places.start.native();
    Json& folders = setup["hostFolders"];
    folders["prefix"] = places.prefix.native();
    folders["settings"] = places.settings.native();
    folders["state"] = places.state.native();
    folders["cache"] = places.cache.native();
    folders["data"] = places.data.native();
    for (const auto& folder : places.module_folders) setup["moduleFolders"].push_back(folder.path.native());
    for (const Layer& layer : settings.layers()) setup["settingsFiles"].push_back(layer.file.native());
    setup_ = dump(setup);
    setup_.pop_back();
  });
  return setup_;
}

}  // namespace tenon::runtime
