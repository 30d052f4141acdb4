#pragma once

#include "platforms/hardware.hpp"
#include "tools/study/study.hpp"

namespace fabricast::study {

/// The price or the power of a machine; none if the tariff is empty. A part that the tariff leaves out counts as
/// nothing, but one that it lists without a rate that applies is an InputError, under `heading`.
std::optional<double> total_of(const Tariff& tariff, std::string_view heading, const std::optional<Hardware>& hardware,
                               const Inputs& labels);

} // namespace fabricast::study
