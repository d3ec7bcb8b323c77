// Somebody else's program, where there are no user namespaces. Nothing can be shown at another path, so it is
// told where its home and its temporary folder really are.
#pragma once

#include "common/landlock.hpp"
#include "view/environment.hpp"
#include "view/view.hpp"

namespace tenon::sandbox {

class Landlocked {
 public:
  /// Of the view, `granted` are the user's files and `own` the program's.
  /// `kept_home` is as for a View. The supervisor removes the scratch folder.
  static Result<Landlocked> make(const Instance& instance, const View& view, const Mounts& granted,
                                 const Mounts& own, const std::string& kept_home);

  const std::string& scratch() const { return scratch_; }
  int filter() const { return filter_.get(); }
  int ruleset() const { return ruleset_.get(); }
  /// Where that is which a sandbox would have at `path`.
  std::string place_of(const std::string& path) const;
  /// Changes what names such a path.
  void move(Variables& environment, Variables& files) const;

  /// Gives the far end of the gate's channel.
  Result<Descriptor> link(std::string name, Descriptor broker, std::vector<std::uint16_t> ports);
  /// Once the program has been started. It runs nothing until this has succeeded.
  Result<> open_gate(const Call& call);

 private:
  std::string scratch_;
  std::string home_;
  Descriptor filter_;
  Descriptor ruleset_;
  Descriptor channel_;
  Descriptor broker_;
  landlock::Confined confined_;
};

}  // namespace tenon::sandbox
