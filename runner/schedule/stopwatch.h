// Elapsed real time.
#pragma once

#include <chrono>

namespace perfrig {

class Stopwatch {
 public:
  // Rounded to a microsecond.
  double seconds() const {
    const auto elapsed = std::chrono::steady_clock::now() - start_;
    return static_cast<double>(std::chrono::round<std::chrono::microseconds>(elapsed).count()) /
           1e6;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace perfrig
