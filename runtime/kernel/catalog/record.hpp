// The binary form of manifests in the index. It is a cache for this machine, never an exchange format.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kernel/catalog/summary.hpp"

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
  explicit RecordReader(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  template <class... Values>
  [[gnu::always_inline]] void operator()(Values&... values) {
    (get(values), ...);
  }
  std::string_view rest() const { return {next_, end_}; }

 private:
  std::size_t left() const { return static_cast<std::size_t>(end_ - next_); }

  template <class T>
  [[gnu::always_inline]] void get(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      value = {};
      if (left() < sizeof value) return;
      std::memcpy(&value, next_, sizeof value);
      next_ += sizeof value;
    } else if constexpr (requires { value.size(); }) {
      std::uint32_t stated = 0;
      get(stated);
      const auto size = std::min<std::size_t>(stated, left());
      if constexpr (std::same_as<T, std::string_view>) {
        value = {std::exchange(next_, next_ + size), size};
      } else {
        value.resize(size);
        for (auto& item : value) get(item);
      }
    } else {
      transfer(*this, value);
    }
  }

  const char* next_;
  const char* end_;
};

/// `bytes` behind their checksum.
std::string sealed(std::string_view bytes);
/// What sealed() was given, or nothing if it has been damaged.
std::string_view unsealed(std::string_view bytes);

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
          it.setting_paths, it.enabling_setting, it.enabling_variables, it.enabling_kind, it.enabling_paths,
          it.requirements, it.contributions, it.code_fingerprint, it.fixed_fingerprint, it.enabled,
          it.in_every_profile, it.concurrent, it.lazy, it.may_assert_identity, it.runs_programs,
          it.may_be_confined);
}

}  // namespace tenon::runtime
