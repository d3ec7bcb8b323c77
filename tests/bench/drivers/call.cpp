// A validated call, beside one nlohmann parse and dump of its input and a round trip of it to another
// process. TENON_MODULE_PATH must hold the bench module, and TENON_MODULES_WORKERS puts it in a worker.
#include <benchmark/benchmark.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tenon/host.hpp>

namespace {

constexpr std::string_view input =
    R"json({"path":"src/server/router.cpp","edits":[{"old":"int timeout = 30;","new":"int timeout = 60;"},)json"
    R"json({"old":"log(request)","new":"log(request, level)","all":true}]})json";

void parse_and_dump(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(nlohmann::json::parse(input).dump());
}

void round_trip(benchmark::State& state) {
  std::array<int, 2> ends{};
  ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  std::array<char, 1024> buffer{};
  const pid_t echo = ::fork();
  ::close(ends[echo == 0 ? 0 : 1]);
  if (echo == 0) {
    while (::recv(ends[1], buffer.data(), buffer.size(), 0) > 0) ::send(ends[1], "2", 1, 0);
    ::_exit(0);
  }
  for ([[maybe_unused]] auto round : state) {
    ::send(ends[0], input.data(), input.size(), 0);
    if (::recv(ends[0], buffer.data(), buffer.size(), 0) != 1) state.SkipWithError("no answer");
  }
  ::close(ends[0]);
  ::waitpid(echo, nullptr, 0);
}

void validated_call(benchmark::State& state) {
  using tenon::detail::to_abi;
  auto host = tenon::Host::open({.prefix = TENON_BUILD}).value();
  const tenon_host* door = host.as({}).abi();
  bool right = true;
  const tenon_request request{
      sizeof(tenon_request), 0, to_abi("tool"), to_abi("benchMMMM_count"), {to_abi(input)}};
  const tenon_sink sink{
      sizeof(tenon_sink), &right, [](void* context, tenon_status status, const tenon_payload* result) {
        *static_cast<bool*>(context) &= status == TENON_OK && tenon::detail::from_abi(result->json) == "2";
      }};
  door->call(door, 0, &request, &sink);  // It boots the module.
  for ([[maybe_unused]] auto round : state) door->call(door, 0, &request, &sink);
  if (!right) state.SkipWithError("the call gave a wrong result");
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::RegisterBenchmark("parse_and_dump", parse_and_dump);
  benchmark::RegisterBenchmark("round_trip", round_trip);
  benchmark::RegisterBenchmark("validated_call", validated_call);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
