#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "claims/queue/grant.hpp"
#include "claims/rules/quota.hpp"
#include "claims/store/record_text.hpp"
#include "claims/store/witness.hpp"

// Runs `try_to_claim` through every interleaving of three claimants. A step is one call of the store. A
// claimant's next call depends only on the answers so far, so it is found once, by running the real code on
// those answers.
namespace gpudibs::claims::model {

inline constexpr std::size_t claimant_count = 3;

/// A claimant's next step.
struct Step {
  enum class Kind : std::uint8_t { list, read, publish, withdraw, keep, give_up };
  Kind kind = Kind::give_up;
  std::size_t of = 0;  ///< for `read`: whose claim
  Record claim{};      ///< for `publish`
};

/// The store's answer to a step.
struct Answer {
  unsigned listed = 0;  ///< a bit for each claimant whose claim is listed
  std::optional<Record> read{};
};

/// A store that gives prepared answers, and notes the first step for which it has none. Nobody gets its lock.
class Replay final : public Store, public Clock {
 public:
  static Step next_step(const ClaimRequest& wanted, const Machine& machine,
                        const std::vector<Answer>& answers) {
    Replay replay(answers, wanted.draft.id);
    try {
      const std::optional<Grant> grant =
          try_to_claim(replay, replay, wanted, machine, [&](const Records& claims, SelectContext& context) {
            return select_within_quota(wanted, machine, claims, context);
          });
      return {grant ? Step::Kind::keep : Step::Kind::give_up};
    } catch (const Step& step) {
      return step;
    }
  }

  Replay(const std::vector<Answer>& answers, std::string id) : answers_(answers), id_(std::move(id)) {}

  std::vector<std::string> names(RecordKind /*kind*/) override {
    const unsigned listed = answer({Step::Kind::list}).listed;
    std::vector<std::string> ids;
    for (std::size_t i = 0; i < claimant_count; ++i) {
      if ((listed & (1U << i)) != 0) ids.push_back(std::to_string(i));
    }
    return ids;
  }
  std::optional<Record> read(RecordKind /*kind*/, const std::string& name) override {
    return answer({Step::Kind::read, std::stoul(name)}).read;
  }
  std::unique_ptr<PublishedRecord> publish(RecordKind /*kind*/, Record record,
                                           const std::string& /*prefix*/) override {
    record.id = id_;
    answer({.kind = Step::Kind::publish, .claim = record});
    return std::make_unique<Published>(std::move(record));
  }
  /// A claimant sleeps only once it has withdrawn its claim, and then starts afresh.
  void sleep(Seconds /*duration*/) override { answer({Step::Kind::withdraw}); }

  Seconds now() override { return {}; }
  std::unique_ptr<StoreLock> lock(Seconds /*timeout*/) override { return nullptr; }
  void watch(RecordKind /*kind*/, const std::string& /*id*/) override {}
  void stop_watching() override {}
  std::vector<std::string> wait(Seconds /*limit*/, const platform::Files& /*others*/) override { return {}; }

 private:
  class Published final : public PublishedRecord {
   public:
    explicit Published(Record record) : record_(std::move(record)) {}
    [[nodiscard]] const Record& record() const override { return record_; }
    [[nodiscard]] std::string name() const override { return record_.id; }
    void refresh() override {}

   private:
    Record record_;
  };

  const Answer& answer(Step step) {
    if (given_ == answers_.size()) throw std::move(step);  // NOLINT(*-exception-*): it ends the replay
    return answers_[given_++];
  }

  const std::vector<Answer>& answers_;
  std::string id_;
  std::size_t given_ = 0;
};

/// The parts of the protocol that a test can take out, to see that each is needed.
struct Protocol {
  bool second_reading = true;
  bool witnesses = true;
};

/// The most claims that were ever granted at once.
struct Most {
  int in_all = 0;
  int on_one_gpu = 0;
};

/// Visits every state that the claimants can reach, however often they try again. At any one step of a run, a
/// claimant may crash, or all records may be deleted.
class Explorer {
 public:
  Explorer(Machine machine, std::array<ClaimRequest, claimant_count> wanted, Protocol protocol)
      : machine_(std::move(machine)), wanted_(std::move(wanted)), protocol_(protocol) {}

  Most explore() {
    State first;
    for (std::size_t who = 0; who < claimant_count; ++who) {
      wanted_.at(who).draft.id = std::to_string(who);
      first.claimants[who].point = starts_.at(who) = add_point(who, {});
    }
    visit(first);
    while (!unvisited_.empty()) {
      const State state = unvisited_.back();
      unvisited_.pop_back();
      count_grants(state);
      for (std::size_t who = 0; who < claimant_count; ++who) take_step(state, who);
      if (!state.had_fault) visit_faults(state);
    }
    return most_;
  }

 private:
  /// A point in a claimant's code, reached by some answers.
  struct Point {
    std::vector<Answer> answers;
    Step step;
    std::map<unsigned, std::uint16_t> next{};  ///< the point that follows each answer, by the answer's number
  };

  struct Claimant {
    std::uint16_t point = 0;  ///< its place in `points_`; 0 once it has crashed
    std::uint16_t claim = 0;  ///< the point at which it published its live claim; 0 if it has none
    unsigned listed = 0;      ///< the claims in its last listing that are still there, and still to be read
    bool deleted = false;
  };

  struct State {
    Claimant claimants[claimant_count];  // NOLINT(*-avoid-c-arrays): std::array is slow without optimisation
    bool had_fault = false;
  };

  static constexpr std::uint64_t most_points = 1U << 16U;

  std::uint16_t add_point(std::size_t who, std::vector<Answer> answers) {
    if (points_.size() == most_points) throw std::length_error("the claimants take too many paths");
    Step step = Replay::next_step(wanted_.at(who), machine_, answers);
    points_.push_back({std::move(answers), std::move(step)});
    const auto point = static_cast<std::uint16_t>(points_.size() - 1);
    if (points_.back().step.kind != Step::Kind::publish) return point;
    // First readings that lead to the same claim have the same sequel.
    return publishing_.try_emplace({who, to_text(points_.back().step.claim)}, point).first->second;
  }

  template <class MakeAnswer>
  void advance(State& state, std::size_t who, unsigned number, const MakeAnswer& make_answer) {
    Point& point = points_[state.claimants[who].point];
    std::uint16_t& next = point.next[number];
    if (next == 0) {
      std::vector<Answer> answers = point.answers;
      answers.push_back(make_answer());
      next = add_point(who, std::move(answers));
    }
    state.claimants[who].point = next;
  }

  void list(State& state, std::size_t who) {
    Claimant& self = state.claimants[who];
    const bool looks = protocol_.second_reading || self.claim == 0;
    for (std::size_t i = 0; looks && i < claimant_count; ++i)
      self.listed |= state.claimants[i].claim != 0 ? 1U << i : 0;
    advance(state, who, self.listed, [&] { return Answer{self.listed}; });
  }

  void read(State& state, std::size_t who, std::size_t of) {
    const Claimant holder = state.claimants[of];
    const bool found =
        (state.claimants[who].listed & (1U << of)) != 0 && (!holder.deleted || protocol_.witnesses);
    state.claimants[who].listed &= ~(1U << of);
    advance(state, who, found ? (2U * holder.claim) + (holder.deleted ? 1 : 0) : 0, [&] {
      if (!found) return Answer();
      Record claim = points_[holder.claim].step.claim;
      if (holder.deleted) claim = parse_witness(witness_text(claim), {});
      claim.id = std::to_string(of);
      return Answer{.read = claim};
    });
  }

  static void end_claim(State& state, std::size_t who, std::uint16_t next) {
    state.claimants[who] = {next};
    for (Claimant& other : state.claimants) other.listed &= ~(1U << who);
  }

  void take_step(State state, std::size_t who) {
    Claimant& self = state.claimants[who];
    const Step& step = points_[self.point].step;
    switch (step.kind) {
      case Step::Kind::list: list(state, who); break;
      case Step::Kind::read: read(state, who, step.of); break;
      case Step::Kind::publish:
        self.claim = self.point;
        advance(state, who, 0, [] { return Answer(); });
        break;
      case Step::Kind::withdraw: end_claim(state, who, starts_.at(who)); break;
      case Step::Kind::keep:
      case Step::Kind::give_up: return;
    }
    visit(state);
  }

  void visit_faults(State state) {
    state.had_fault = true;
    for (std::size_t who = 0; who < claimant_count; ++who) {
      State crashed = state;
      end_claim(crashed, who, 0);
      visit(crashed);
    }
    for (Claimant& claimant : state.claimants) claimant.deleted = claimant.claim != 0;
    visit(state);
  }

  void visit(const State& state) {
    std::uint64_t key = state.had_fault ? 1 : 0;  // a claimant's point implies its claim
    for (const Claimant& one : state.claimants)
      key = (((key * most_points) + one.point) * 16) + (one.listed * 2ULL) + (one.deleted ? 1 : 0);
    if (seen_.insert(key).second) unvisited_.push_back(state);
  }

  void count_grants(const State& state) {
    int in_all = 0;
    std::map<std::string_view, int> by_gpu;
    for (const Claimant& one : state.claimants) {
      if (points_[one.point].step.kind != Step::Kind::keep) continue;
      most_.in_all = std::max(most_.in_all, ++in_all);
      for (const Share& share : points_[one.claim].step.claim.gpus)
        most_.on_one_gpu = std::max(most_.on_one_gpu, ++by_gpu[share.gpu]);
    }
  }

  Machine machine_;
  std::array<ClaimRequest, claimant_count> wanted_;
  Protocol protocol_;
  std::deque<Point> points_{1};  // the first is where a crashed claimant stays
  std::array<std::uint16_t, claimant_count> starts_{};
  std::map<std::pair<std::size_t, std::string>, std::uint16_t> publishing_;
  std::unordered_set<std::uint64_t> seen_;
  std::vector<State> unvisited_;
  Most most_;
};

}  // namespace gpudibs::claims::model
