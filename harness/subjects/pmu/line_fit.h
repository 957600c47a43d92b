// The straight line that best fits some points, by least squares.
#pragma once

#include <span>

namespace perfrig {

struct FitPoint {
  double x = 0;
  double y = 0;
};

struct LineFit {
  // The points have at least two values of x.
  static LineFit Through(std::span<const FitPoint> points) {
    FitPoint mean;
    for (const FitPoint& point : points) mean = {mean.x + point.x, mean.y + point.y};
    mean = {mean.x / static_cast<double>(points.size()),
            mean.y / static_cast<double>(points.size())};
    double covariance = 0;
    double variance = 0;
    for (const FitPoint& point : points) {
      covariance += (point.x - mean.x) * (point.y - mean.y);
      variance += (point.x - mean.x) * (point.x - mean.x);
    }
    return {covariance / variance, mean.y - covariance / variance * mean.x};
  }

  double slope = 0;
  double intercept = 0;
};

}  // namespace perfrig
