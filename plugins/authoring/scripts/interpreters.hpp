// Finds Python or Node on the user's PATH.
#pragma once

#include "tenon/instance.hpp"

namespace tenon::scripts {

struct Interpreter {
  /// The real one, past a version manager's shim or a virtual environment.
  std::string program;
  std::string prefix;
  std::string version;
  /// What the packages that are installed for it must fit.
  std::string binary_form;
  /// Node: it removes TypeScript's types by itself.
  bool strips_types = false;
  static constexpr auto fields =
      tenon::fields(field("program", &Interpreter::program), field("prefix", &Interpreter::prefix),
                    field("version", &Interpreter::version), field("binaryForm", &Interpreter::binary_form),
                    field("stripsTypes", &Interpreter::strips_types));

  /// What it needs to see. Its prefix may be the user's home, so that is only parts of it.
  std::vector<std::string> files() const;
};

struct InterpreterKind {
  std::string_view name;
  std::string_view program;
  /// The versions that the SDK runs on, as a range of npm's.
  std::string_view supported;
  /// Arguments that make it print an Interpreter.
  std::vector<std::string> probe;
  std::string_view package;
};

/// The first that is within `range` too, unless that is empty. What each program turned out to be is kept in
/// the cache, since asking it takes longer than all the rest of a call.
Result<Interpreter> find_interpreter(const Instance& instance, const InterpreterKind& kind,
                                     std::string_view range);

/// The real path of a program on the PATH, outside the project.
std::optional<std::string> find_users_program(const Instance& instance, std::string_view name);

}  // namespace tenon::scripts
