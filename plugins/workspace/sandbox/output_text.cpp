#include "output_text.hpp"

#include "abridging.hpp"
#include "execution.hpp"

namespace tenon::sandbox {

std::string output_text(const Call& call, std::string out, std::string err, bool failed) {
  for (std::string* stream : {&out, &err}) {
    if (!stream->empty() && !stream->ends_with('\n')) *stream += '\n';
  }
  const Printed printed{std::move(out), std::move(err), failed};
  std::string whole = printed.out + printed.err;
  if (!printed.is_long()) return whole;
  // The same output gives the same text, by which a run sees that it goes in circles.
  const std::string path =
      concat("/tmp/tenon-output/", std::hash<std::string>()(whole) % 1'000'000'000, ".txt");
  const auto saved =
      workspace::apply(call, {.operations = {{.path = path, .size = whole.size()}}}, whole, as_agent());
  return printed.abridged() + (saved
                                   ? concat("[All of it is in ", path, "]\n")
                                   : concat("[The rest could not be saved: ", saved.error().message, "]\n"));
}

}  // namespace tenon::sandbox
