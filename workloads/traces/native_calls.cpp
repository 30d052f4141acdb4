#include "workloads/traces/native_calls.hpp"

#include "sim/collectives/algorithms.hpp"

namespace fabricast::traces {
namespace {

constexpr std::int64_t most_number = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t most_pool = 1023;
constexpr std::int64_t most_lane = 1023;

const std::vector<std::string> send_modes = {"standard", "synchronous", "buffered"};
enum class SendMode { standard, synchronous, buffered };

const std::vector<std::string> core_names = {"own", "shared"};
const std::vector<std::string> processor_names = {"device", "host"};

std::int32_t number_or_any(std::string_view word, std::string_view what) {
  static_assert(any_rank == any_tag);
  return word == "any" ? any_rank : static_cast<std::int32_t>(parse_whole(word, what, 0, most_number));
}

} // namespace

void NativeCalls::read(Arguments& arguments, std::uint32_t line) {
  using Self = NativeCalls;
  static constexpr std::pair<std::string_view, void (Self::*)(Arguments&)> actions[] = {
      {"compute", &Self::compute},
      {"isend", &Self::send},
      {"irecv", &Self::receive},
      {"wait", &Self::wait},
      {"send", &Self::send},
      {"recv", &Self::receive},
      {"signal", &Self::order},
      {"await", &Self::order},
      {"pack", &Self::compute},
      {"copy", &Self::copy},
      {"expect", &Self::receive},
      {"wait-any", &Self::wait_any},
      {"matched", &Self::matched},
      {"cancelled", &Self::cancelled},
      {"comm", &Self::communicator},
      {"lane", &Self::lane},
      {"phase", &Self::phase},
      {"mark", &Self::order},
      {"unsupported", &Self::unsupported}};
  line_ = line;
  const std::string_view action = arguments.action();
  for (const auto& [name, handler] : actions) {
    if (name == action) {
      return (this->*handler)(arguments);
    }
  }
  const bool blocks = !action.starts_with('i');
  if (const auto* kind = std::ranges::find(collective_names, action.substr(blocks ? 0 : 1));
      kind != collective_names.end()) {
    return collective(arguments, static_cast<CollectiveKind>(kind - collective_names.begin()), blocks);
  }
  std::vector<std::string> names(collective_names.begin(), collective_names.end());
  for (const auto& [name, handler] : actions) {
    names.emplace_back(name);
  }
  throw InputError(unknown_name("action", shown(action), names));
}

void NativeCalls::begin(Arguments& arguments, Activity activity) {
  const std::optional<std::string_view> took = arguments.find("took");
  builder_.recording().has_times |= took.has_value();
  calls_.begin(line_, activity, took ? parse_time(*took) : 0);
}

const Membership& NativeCalls::membership(Arguments& arguments) {
  const std::optional<std::string_view> name = arguments.find("comm");
  const auto found = name ? communicators_.find(*name) : world_;
  if (found == communicators_.end()) {
    throw InputError("rank {} has not declared the communicator '{}'", rank_, shown(name.value_or("")));
  }
  return found->second;
}

/// Waits for the call, or files it under the request number that comes next.
void NativeCalls::settle(Arguments& arguments, bool blocks, const Ticket& ticket, const Membership& within) {
  if (blocks) {
    return calls_.wait(ticket);
  }
  Request& request = requests_[arguments.take_whole("a request number", 0, most_number)];
  request.tickets.push_back(ticket);
  request.communicator = within.communicator;
}

NativeCalls::Request& NativeCalls::live_request(std::int64_t number) {
  const auto found = requests_.find(number);
  if (found == requests_.end()) {
    throw InputError("request {} has not been started, or has already been waited for", number);
  }
  return found->second;
}

void NativeCalls::communicator(Arguments& arguments) {
  const std::string_view name = arguments.take("a name");
  const std::string_view members = arguments.take("its members");
  Roster*& roster = rosters_[std::string(members)];
  if (roster == nullptr) {
    roster = &builder_.roster(parse_members(members, builder_.ranks()));
  }
  const std::int64_t id = arguments.whole_or("id", -1, 0, most_number);
  const std::int64_t key = id >= 0 ? id : most_number + ++declared_[roster];
  communicators_[std::string(name)] = builder_.membership(*roster, key, rank_);
}

void NativeCalls::lane(Arguments& arguments) {
  lane_ = static_cast<int>(arguments.take_whole("the next lane's number", lane_, most_lane));
  calls_.use_lane(lane_);
  requests_.clear();
}

void NativeCalls::phase(Arguments& arguments) {
  if (!phase_.empty()) {
    calls_.leave_phase(phase_);
  }
  phase_ = arguments.take("a name");
  calls_.enter_phase(phase_);
}

void NativeCalls::compute(Arguments& arguments) {
  const bool packs = arguments.action() == "pack";
  if (!packs && arguments.has_more()) {
    builder_.recording().has_times = true;
    return calls_.measured(line_, parse_time(arguments.take("a time")));
  }
  begin(arguments, Activity::compute);
  op::Compute compute{.cause = packs ? Cause::packing : Cause::compute};
  Kernel& kernel = compute.kernel;
  kernel.kind = parse_name<KernelKind>(arguments.find("kernel").value_or("stream"), "kernel", kernel_names);
  kernel.precision = parse_name<Precision>(arguments.find("precision").value_or("fp64"), "precision", precision_names);
  kernel.flops = arguments.real_or_zero("flops", most_flops);
  kernel.memory_bytes = arguments.real_or_zero("bytes", most_flops);
  kernel.footprint_bytes = arguments.real_or_zero("footprint", most_flops);
  kernel.shortest_side = arguments.real_or_zero("side", most_flops);
  kernel.launches = static_cast<std::int32_t>(arguments.whole_or("launches", 1, 0, most_number));
  kernel.on_host = parse_name<bool>(arguments.find("on").value_or("device"), "processor", processor_names);
  calls_.add(compute);
}

void NativeCalls::copy(Arguments& arguments) {
  begin(arguments, Activity::copy);
  const Bytes bytes = parse_size(arguments.take("a size"));
  calls_.add(op::Copy{bytes, parse_name<Device>(arguments.take("a destination"), "memory", memory_names)});
}

void NativeCalls::send(Arguments& arguments) {
  begin(arguments, Activity::send);
  const Membership& within = membership(arguments);
  const std::optional<std::string_view> mode_word = arguments.find("mode");
  const SendMode mode = mode_word ? parse_name<SendMode>(*mode_word, "mode", send_modes) : SendMode::standard;
  const op::Send send{.to = static_cast<Rank>(arguments.take_whole("a destination", 0, within.size() - 1)),
                      .bytes = parse_size(arguments.take("a size")),
                      .tag = static_cast<std::int32_t>(arguments.whole_or("tag", 0, 0, most_tag)),
                      .repeats = static_cast<std::uint16_t>(
                          arguments.whole_or("repeats", 1, 1, std::numeric_limits<std::uint16_t>::max())),
                      .synchronous = mode == SendMode::synchronous};
  const Ticket ticket = calls_.send(send, within);
  const bool blocks = arguments.action() == "send";
  if (mode != SendMode::buffered) {
    settle(arguments, blocks, ticket, within);
  } else if (!blocks) { // its wait has nothing to wait for
    requests_[arguments.take_whole("a request number", 0, most_number)];
  }
}

void NativeCalls::receive(Arguments& arguments) {
  begin(arguments, Activity::receive);
  const Membership& within = membership(arguments);
  op::Receive receive{.from = number_or_any(arguments.take("a source"), "a source"),
                      .tag = number_or_any(arguments.find("tag").value_or("0"), "tag"),
                      .one_by_one = arguments.action() == "expect"};
  if (receive.one_by_one) {
    receive.group = static_cast<Group>(arguments.take_whole("a pool number", 0, most_pool));
    calls_.receive(receive, within);
  } else {
    settle(arguments, arguments.action() == "recv", calls_.receive(receive, within), within);
  }
}

NativeCalls::Request& NativeCalls::lone_request(Arguments& arguments) {
  Request& request = live_request(arguments.take_whole("a request number", 0, most_number));
  if (request.tickets.size() != 1) {
    throw InputError("'{}' needs a request that stands for one receive", arguments.action());
  }
  return request;
}

void NativeCalls::matched(Arguments& arguments) {
  Request& request = lone_request(arguments);
  const std::vector<Rank>& members = request.communicator->members;
  const Rank from = members[arguments.take_whole("a source", 0, std::ssize(members) - 1)];
  calls_.resolve(request.tickets.front(), from, static_cast<std::int32_t>(arguments.whole_or("tag", 0, 0, most_tag)));
}

void NativeCalls::cancelled(Arguments& arguments) {
  calls_.cancel(lone_request(arguments).tickets.front());
}

void NativeCalls::wait(Arguments& arguments) {
  begin(arguments, Activity::wait);
  awaited_.clear();
  while (arguments.has_more()) {
    const std::int64_t number = arguments.take_whole("a request number", 0, most_number);
    const auto& tickets = live_request(number).tickets;
    awaited_.insert(awaited_.end(), tickets.begin(), tickets.end());
    requests_.erase(number);
  }
  calls_.wait(awaited_);
}

void NativeCalls::wait_any(Arguments& arguments) {
  begin(arguments, Activity::wait);
  calls_.add(op::WaitAny{static_cast<Group>(arguments.take_whole("a pool number", 0, most_pool))});
}

std::int32_t NativeCalls::channel(Arguments& arguments) {
  const auto [entry, is_new] = channels_.try_emplace(arguments.take_whole("a channel number", 0, most_number));
  entry->second = is_new ? calls_.new_channel() : entry->second;
  return entry->second;
}

void NativeCalls::order(Arguments& arguments) {
  begin(arguments, Activity::wait);
  if (arguments.action() == "signal") {
    const bool shares_core = parse_name<bool>(arguments.find("core").value_or("own"), "core", core_names);
    calls_.add(op::Signal{channel(arguments), shares_core});
  } else if (arguments.action() == "await") {
    calls_.add(op::Await{channel(arguments)});
  } else {
    calls_.add(op::Mark{});
  }
}

void NativeCalls::unsupported(Arguments& arguments) {
  const std::string name = shown(arguments.take("the call's name"));
  calls_.unsupported(line_, name, parse_time(arguments.find("took").value_or("0s")));
}

void NativeCalls::collective(Arguments& arguments, CollectiveKind kind, bool blocks) {
  begin(arguments, activity_of(kind));
  const Membership& within = membership(arguments);
  op::Collective call{.kind = kind,
                      .root = static_cast<std::int32_t>(arguments.whole_or("root", 0, 0, within.size() - 1)),
                      .bytes = parse_size(arguments.find("bytes").value_or("0")),
                      .algorithm = arguments.find("algorithm").value_or(""),
                      .chunk_bytes = parse_size(arguments.find("chunk").value_or("0"))};
  const auto sizes = [&](std::string_view key, BlockList& list) {
    const std::optional<std::string_view> word = arguments.find(key);
    if (word) {
      parse_sizes(*word, within.size(), list);
    }
    return word ? list.view() : Blocks{};
  };
  call.sent = sizes("sent", sent_);
  call.received = sizes("received", received_);
  if (!call.algorithm.empty() && find_algorithm(algorithms_for(kind), call.algorithm) == nullptr) {
    throw InputError("{} has no algorithm '{}'", name_of(kind), shown(call.algorithm));
  }
  if (blocks) {
    calls_.collective(call, within);
  } else {
    settle(arguments, false, calls_.start_collective(call, within), within);
  }
}

} // namespace fabricast::traces
