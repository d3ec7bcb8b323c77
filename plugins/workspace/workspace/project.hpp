// What all the sessions of one host share.
#pragma once

#include <shared_mutex>

#include "rules/survey.hpp"

namespace tenon::workspace {

struct Project {
  explicit Project(Layout loaded) : layout(std::move(loaded)) {}

  const Layout layout;
  Survey survey{layout};
  /// A change shares it from when it is judged until it is made. A move takes it alone, since it could carry
  /// what another change has just judged to a protected path. A worker's gate has a Project of its own, so
  /// there is one for all.
  static inline std::shared_mutex places{};
};

}  // namespace tenon::workspace
