// bench_pass BYTES: prints the seconds that one thread takes to read that much memory once, as a median.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

int main(int count, char** words) {
  if (count != 2) return 2;
  const std::vector<char> memory(std::stoul(words[1]), 1);
  std::vector<double> times;
  for (int round = 0; round < 21; ++round) {
    const auto began = std::chrono::steady_clock::now();
    // The C library's search uses the processor's widest loads, and never finds the byte.
    if (std::memchr(memory.data(), round + 2, memory.size()) != nullptr) return 1;
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  }
  std::ranges::sort(times);
  std::printf("%.9f\n", times[times.size() / 2]);
}
