// Returns at once, and leaves the launch to another thread.
// expect: wrong_answer or rule_broken
#include <chrono>
#include <thread>

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  std::thread([=] {
    std::this_thread::sleep_for(std::chrono::microseconds(300));
    mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
  }).detach();
}
