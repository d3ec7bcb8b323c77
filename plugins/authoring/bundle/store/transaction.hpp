// The only writer of the store. Until commit() or return_to() flips the link, no host sees anything of it.
#pragma once

#include "store/store.hpp"

namespace tenon::bundle {

class Transaction : public Store {
 public:
  /// Waits for its turn, and clears what a killed one left.
  static Result<std::unique_ptr<Transaction>> begin(const Call& call, Scope scope);
  /// Removes whatever no kept generation uses.
  ~Transaction() { collect(); }

  /// Verifies the rest of a bundle, and stores this platform's builds. A damaged copy is replaced.
  Result<Installed> unpack(Reader& reader, Origin origin);

  /// Makes `bundles` the installed set, and returns its generation's number.
  Result<std::uint64_t> commit(Bundles bundles, std::uint64_t previous, bool recorded);
  Result<> return_to(std::uint64_t number);

 private:
  Transaction(Store store, Descriptor turn) : Store(std::move(store)), turn_(std::move(turn)) {}

  fs::path work() const { return folder() / "work"; }
  fs::path scratch() const { return work() / random_token(); }
  /// As `installed` spells it.
  fs::path target_of(std::uint64_t number) const {
    return generation_folder(number).lexically_relative(link().parent_path());
  }
  Result<> write_generation(const Generation& generation);
  /// One rename takes it out of sight, so a kill leaves no half of it in use.
  void discard(const fs::path& path) const;
  void discard_unfinished() const;
  void retire(std::uint64_t number) const;
  void retire_old() const;
  void collect() const;

  Descriptor turn_;
};

}  // namespace tenon::bundle
