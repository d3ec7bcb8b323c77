// A bash that runs one command after another, and saves its state after each so that another can take over.
#pragma once

#include <optional>
#include <string>

#include "tenon/support/process.hpp"

namespace tenon::sandbox {

/// It talks through files in `folder`, opened anew for each command, so a command inherits no descriptor
/// that it could disturb.
class LastingBash {
 public:
  LastingBash(std::string folder, std::string saved) : folder_(std::move(folder)), saved_(std::move(saved)) {}

  /// Makes the files afresh, and turns the launch of a plain bash into that of this one.
  Result<Launch> prepare(Launch launch);
  Result<> submit(std::string_view command) const;

  /// Readable when a command has finished; take_status() then tells how.
  int finished_descriptor() const { return finished_.get(); }
  std::optional<int> take_status() const;
  int state_descriptor() const { return state_.get(); }

 private:
  std::string script() const;
  Result<Descriptor> create(std::string_view name, mode_t type) const;

  std::string folder_;
  std::string saved_;
  Descriptor state_;
  Descriptor command_;
  Descriptor go_;
  Descriptor finished_;
};

}  // namespace tenon::sandbox
