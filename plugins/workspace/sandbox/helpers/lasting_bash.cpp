#include "lasting_bash.hpp"

#include "control.hpp"

namespace tenon::sandbox {
namespace {

constexpr std::string_view end_of_state = "#end\n";

// It runs as one line, so that errors count lines from the start of the command. @ is the folder.
//   - Its own streams are /dev/null, and the real ones are lent to each command. Bash takes them back
//     afterwards, which undoes an `exec >file`.
//   - The command runs outside any function, so `declare` is global, and in a loop that takes a `break`.
//   - Options that would end or trace this loop end with the command that set them.
//   - Saving takes as long as all the rest of a short command. So it is left out after one program, or one
//     pipeline that starts with a program, where no expansion or list could have changed the shell.
//   - It defines no function, since each save would write that out too. ~ stands for the saving.
constexpr std::string_view driver = R"(
exec 60>&3 61>&4 3>&- 4>&-;
builtin source @/state;
builtin unset BASH_EXECUTION_STRING;
builtin trap '{ ~; } 2>/dev/null' EXIT;
while TMOUT= builtin read -r _ <@/go && IFS= builtin read -rd '' __tenon_command <@/command; do
builtin export -n __tenon_command __tenon_status;
for _ in 1; do builtin eval -- "$__tenon_command" </dev/null >&60 2>&61 60>&- 61>&-; done;
__tenon_status=$?;
[[ ${__tenon_command-;} != *[\$\`\;\&\(\{$'\n']* && $__tenon_command != *'||'* && $- != *[evx]* ]] &&
__tenon_command=${__tenon_command%% *} && ! builtin declare -F -- "$__tenon_command" &&
! builtin shopt -q lastpipe && ! builtin shopt -q expand_aliases &&
case $__tenon_command in echo | true | pwd | tenon | ./*) ;; time) builtin false ;;
*) builtin hash -t -- "$__tenon_command" ;; esac || ~;
builtin echo "$__tenon_status" >|@/finished || builtin exit "$__tenon_status";
done)";

// Without builtin.cpp each line costs a system call. Replacing within a text is slow, so that waits for the
// reading. Functions come first, under options with which any of them parses.
constexpr std::string_view saving = R"({
builtin set +evx; builtin unset __tenon_command; builtin tenon_gather start || builtin :;
builtin echo "builtin shopt -s extglob"; builtin declare -f; builtin declare -p; builtin alias -p; builtin umask -p;
builtin printf "builtin cd -- %q || builtin cd .; OLDPWD=%q; __tenon_command=\"%s\"; %s #end\n" "${PWD-}" "${OLDPWD-}"
"builtin shopt -s $BASHOPTS; builtin shopt -so $SHELLOPTS"
"builtin shopt -u extglob; builtin set +Bh; builtin eval \"\${__tenon_command//:/ }\"";
builtin tenon_gather || builtin :;
} >|@/state)";

}  // namespace

std::string LastingBash::script() const {
  std::string whole;
  for (const char letter : driver) whole += letter == '~' ? saving : std::string_view(&letter, 1);
  std::string text;
  for (const char letter : whole) {
    if (letter == '@') text += folder_;
    if (letter != '@') text += letter == '\n' ? ' ' : letter;
  }
  return text;
}

Result<Descriptor> LastingBash::create(std::string_view name, mode_t type) const {
  const std::string path = concat(folder_, '/', name);
  ::unlink(path.c_str());
  if (::mknod(path.c_str(), type | 0600, 0) != 0) return fail(system_error("create", path));
  Descriptor file(::open(path.c_str(), O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
  if (!file) return fail(system_error("open", path));
  return file;
}

Result<Launch> LastingBash::prepare(Launch launch) {
  // A shell that was killed while saving leaves the state that it started with.
  if (std::string latest = control::content_of(state_.get()); latest.ends_with(end_of_state)) {
    saved_ = std::move(latest);
  }
  if (!saved_.ends_with(end_of_state)) saved_.clear();
  TENON_TRY(state, create("state", S_IFREG));
  TENON_TRY(command, create("command", S_IFREG));
  TENON_TRY(go, create("go", S_IFIFO));
  TENON_TRY(finished, create("finished", S_IFIFO));
  TENON_CHECK(write_all(state.get(), saved_, "the shell's state"));
  state_ = std::move(state);
  command_ = std::move(command);
  go_ = std::move(go);
  finished_ = std::move(finished);

  launch.arguments.insert(launch.arguments.end(), {"--norc", "-c", script(), "bash"});
  launch.descriptors = {-1, -1, -1, launch.descriptors[1], launch.descriptors[2]};
  // The state holds the environment too, without what was unset.
  if (!saved_.empty())
    std::erase_if(launch.environment, [](const std::string& set) { return !set.starts_with("BASH_ENV="); });
  return launch;
}

Result<> LastingBash::submit(std::string_view command) const {
  take_status();
  ::lseek(command_.get(), 0, SEEK_SET);
  TENON_CHECK(write_all(command_.get(), concat(command, '\0'), "the command"));
  return write_all(go_.get(), "\n", "the command");
}

std::optional<int> LastingBash::take_status() const {
  std::array<char, 4096> text{};
  if (::read(finished_.get(), text.data(), text.size() - 1) <= 0) return std::nullopt;
  return static_cast<int>(std::strtol(text.data(), nullptr, 10) & 0xFF);
}

}  // namespace tenon::sandbox
