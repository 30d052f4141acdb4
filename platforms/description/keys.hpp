#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/cause.hpp"
#include "sim/parameter.hpp"

namespace fabricast {

enum class Origin { measured, data_sheet, assumed, user };

struct Value {
  std::string text;  // as it was written
  double number = 0; // in base units, or the index of a choice
  Origin origin = Origin::user;
  std::string source; // the document, the measurement, or the reason for an assumption
  std::string place;  // file and line, or the option
};

/// What a key describes.
enum class Owner {
  part,   // a CPU, GPU or NIC model; a class may override it, until the part is swapped
  node,   // a node class
  fabric, // a whole fabric, so the classes on it must agree
  machine,
};

/// What a job must use for a key to bear on its time.
enum class Use { anything, cpu_ranks, gpu_ranks, nvlink, pcie, network, spines, pods, bridge };

/// The one declaration of a machine's value: the file reader, `--set` and the reference page all read it.
struct Key {
  Parameter parameter;
  Owner owner = Owner::node;
  Use use = Use::anything;
  std::vector<Cause> bears_on;
  std::optional<Value> fallback; // the parameter's default, with its origin
  bool is_list = false;          // a file may give it as an array

  /// Throws an InputError about the text; the caller adds where it stood.
  Value parse(const std::string& text) const;
  /// "nic" of "nic.bandwidth".
  std::string section() const { return parameter.name.substr(0, parameter.name.find('.')); }
};

const std::vector<Key>& machine_keys();

/// Takes any letter case, and "gpu" for "gpu.part". Throws InputError with the nearest name.
const Key& find_key(std::string_view name);

} // namespace fabricast
