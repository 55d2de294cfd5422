#include "score/statistics.h"

#include <algorithm>
#include <cmath>

namespace clinic {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

Measurement estimate(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const double middle = median(seconds);
  // The number of samples below the true median is binomial, with deviation sqrt(n) / 2.
  const auto count = static_cast<double>(seconds.size());
  const double rank = std::floor(((count - 1) / 2) - (0.98 * std::sqrt(count)));
  const auto low = static_cast<std::size_t>(std::max(rank, 0.0));
  const double reach = std::max(middle - seconds[low], seconds[seconds.size() - 1 - low] - middle);
  return {middle, middle > 0 ? reach / middle : 0, seconds.size()};
}

}  // namespace clinic
