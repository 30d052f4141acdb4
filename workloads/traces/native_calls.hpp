#pragma once

#include <unordered_map>

#include <boost/container/small_vector.hpp>

#include "workloads/traces/builder.hpp"
#include "workloads/traces/native_words.hpp"

namespace fabricast::traces {

using RostersByText = std::unordered_map<std::string, Roster*>;

/// Reads the lines of one rank's section of our own format.
class NativeCalls {
public:
  NativeCalls(Builder& builder, RostersByText& rosters, Rank rank)
      : builder_(builder), rosters_(rosters), rank_(rank), calls_(builder.rank(rank)) {}

  void read(Arguments& arguments, std::uint32_t line);

private:
  struct Request {
    boost::container::small_vector<Ticket, 1> tickets; // several may share a number, and are then waited for together
    const Communicator* communicator = nullptr;
  };

  void begin(Arguments& arguments, Activity activity);
  const Membership& membership(Arguments& arguments);
  void settle(Arguments& arguments, bool blocks, const Ticket& ticket, const Membership& within);
  Request& live_request(std::int64_t number);
  Request& lone_request(Arguments& arguments);
  std::int32_t channel(Arguments& arguments);

  void communicator(Arguments& arguments);
  void lane(Arguments& arguments);
  void phase(Arguments& arguments);
  void compute(Arguments& arguments);
  void copy(Arguments& arguments);
  void send(Arguments& arguments);
  void receive(Arguments& arguments);
  void matched(Arguments& arguments);
  void cancelled(Arguments& arguments);
  void wait(Arguments& arguments);
  void wait_any(Arguments& arguments);
  void order(Arguments& arguments);
  void unsupported(Arguments& arguments);
  void collective(Arguments& arguments, CollectiveKind kind, bool blocks);

  Builder& builder_;
  RostersByText& rosters_;
  Rank rank_;
  RankBuilder& calls_;
  std::uint32_t line_ = 0;
  int lane_ = 0;
  std::string phase_;
  std::map<std::string, Membership, std::less<>> communicators_{{"world", builder_.world(rank_)}};
  decltype(communicators_)::iterator world_ = communicators_.begin();
  std::map<const Roster*, std::int64_t> declared_; // how often
  std::unordered_map<std::int64_t, Request> requests_;
  std::unordered_map<std::int64_t, std::int32_t> channels_;
  std::vector<Ticket> awaited_;
  BlockList sent_, received_;
};

} // namespace fabricast::traces
