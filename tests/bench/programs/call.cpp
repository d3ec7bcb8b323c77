// A validated in-process call, beside one nlohmann parse and dump of its input.
// TENON_MODULE_PATH must hold the bench module.
#include <benchmark/benchmark.h>

#include <tenon/host.hpp>

namespace {

constexpr std::string_view input =
    R"json({"path":"src/server/router.cpp","edits":[{"old":"int timeout = 30;","new":"int timeout = 60;"},)json"
    R"json({"old":"log(request)","new":"log(request, level)","all":true}]})json";

void parse_and_dump(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(nlohmann::json::parse(input).dump());
}

void validated_call(benchmark::State& state) {
  using tenon::detail::to_abi;
  auto host = tenon::Host::open({}).value();
  const tenon_host* door = host.as({}).abi();
  bool right = true;
  const tenon_request request{
      sizeof(tenon_request), 0, to_abi("tool"), to_abi("benchMMMM_count"), {to_abi(input)}};
  const tenon_sink sink{
      sizeof(tenon_sink), &right, [](void* context, tenon_status status, const tenon_payload* result) {
        *static_cast<bool*>(context) &= status == TENON_OK && tenon::detail::from_abi(result->json) == "2";
      }};
  for ([[maybe_unused]] auto round : state) door->call(door, 0, &request, &sink);
  if (!right) state.SkipWithError("the call gave a wrong result");
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::RegisterBenchmark("parse_and_dump", parse_and_dump);
  benchmark::RegisterBenchmark("validated_call", validated_call);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
