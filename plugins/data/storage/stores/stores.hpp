// The stores that the settings give.
#pragma once

#include "stores/local.hpp"
#include "stores/s3.hpp"
#include "tenon/contracts/db.hpp"

namespace tenon::storage {

struct Settings {
  std::optional<std::string> folder;
  std::optional<std::string> public_url;
  std::optional<BucketSettings> s3;
  static constexpr auto fields =
      tenon::fields(field("folder", &Settings::folder), field("publicUrl", &Settings::public_url),
                    field("s3", &Settings::s3));
};

struct Stores {
  Stores(const Instance& instance, Settings given)
      : settings(std::move(given)), local(settings.folder.value_or(instance.state_folder() / "objects")) {
    if (settings.s3) s3.emplace(*settings.s3);
  }

  static Result<> add_to(Instance& instance) {
    TENON_TRY(settings, instance.settings<Settings>("storage"));
    instance.emplace<Stores>(instance, std::move(settings));
    return {};
  }

  static bool is_in_s3(std::string_view blob) { return blob.starts_with("s3/"); }
  std::string new_blob() const { return concat(s3 ? "s3/" : "local/", db::nanoid(26)); }

  /// An object stays where it was put, whatever the settings say later.
  Result<const Store*> holding(std::string_view blob) const {
    if (!is_in_s3(blob)) return &local;
    if (s3) return &*s3;
    return fail(Code::unavailable, "the object is in an S3 bucket",
                "Name that bucket in the setting storage.s3.");
  }

  Settings settings;
  LocalStore local;
  std::optional<S3Store> s3;
};

}  // namespace tenon::storage
