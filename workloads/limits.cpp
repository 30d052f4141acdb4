#include "workloads/limits.hpp"

namespace fabricast {

void check_traffic(double messages, double bytes, std::string_view remedy) {
  if (messages > most_messages) {
    throw InputError("this job sends about {:.2g} messages, and the limit is {:.2g}; {}", messages, most_messages,
                     remedy);
  }
  if (bytes > most_bytes) {
    throw InputError("this job sends about {}, and the limit is {}; {}", format_quantity(bytes, Dimension::size),
                     format_quantity(most_bytes, Dimension::size), remedy);
  }
}

std::int64_t largest_fitting(std::int64_t most, const std::function<bool(std::int64_t)>& fits) {
  std::int64_t least = 0;
  while (least < most) {
    const std::int64_t middle = least + (most - least + 1) / 2;
    if (fits(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

InputError out_of_memory(const std::string& asked, double needed_bytes, double available_bytes,
                         const std::string& fitting) {
  return {"{} does not fit in memory: a rank needs {} and has {}. {}", asked,
          format_quantity(needed_bytes, Dimension::size), format_quantity(available_bytes, Dimension::size),
          fitting.empty() ? "No size fits" : "Use more nodes, or the largest that fits: " + fitting};
}

} // namespace fabricast
