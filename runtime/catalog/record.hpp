// The binary form of manifests in the index. It is a cache for this machine, never an exchange format.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "catalog/manifest.hpp"

namespace tenon::runtime {

class RecordWriter {
 public:
  template <class... Values>
  void operator()(Values&... values) {
    (put(values), ...);
  }
  std::string& bytes() { return bytes_; }

 private:
  template <class T>
  void put(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.size(); }) {
      const auto size = static_cast<std::uint32_t>(value.size());
      put(size);
      if constexpr (std::is_convertible_v<T, std::string_view>) {
        bytes_ += value;
      } else {
        for (auto& item : value) put(item);
      }
    } else {
      transfer(*this, value);
    }
  }

  std::string bytes_;
};

/// Past the end it reads zeros, so damaged bytes give wrong values but no wrong access.
class RecordReader {
 public:
  explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view take(std::size_t size) {
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      value = {};
      if (const auto taken = take(sizeof value); taken.size() == sizeof value) {
        std::memcpy(&value, taken.data(), taken.size());
      }
    } else if constexpr (requires { value.size(); }) {
      std::uint32_t size = 0;
      get(size);
      if constexpr (std::same_as<T, std::string_view>) {
        value = take(size);
      } else {
        value.resize(std::min<std::size_t>(size, rest_.size()));
        for (auto& item : value) get(item);
      }
    } else {
      transfer(*this, value);
    }
  }

  std::string_view rest_;
};

template <class Archive>
void transfer(Archive& archive, Requirement& it) {
  archive(it.name, it.range, it.optional);
}

template <class Archive>
void transfer(Archive& archive, Contribution& it) {
  archive(it.kind, it.name, it.summary, it.text, it.detail, it.priority, it.audience, it.lane,
          it.customer_facing, it.handler, it.twin);
}

template <class Archive>
void transfer(Archive& archive, Manifest& it) {
  archive(it.name, it.version, it.description, it.library, it.fault, it.fault_hint, it.consumes, it.dynamic,
          it.setting_paths, it.enabling_setting, it.enabling_variable, it.requirements, it.contributions,
          it.code_fingerprint, it.fixed_fingerprint, it.enabled, it.in_every_profile, it.concurrent,
          it.may_assert_identity);
}

}  // namespace tenon::runtime
