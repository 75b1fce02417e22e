#include "claim/accounting.hpp"
#include "machines.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  const std::optional<claims::Record> record = claims::parse_record(input);
  if (!record) return;
  const std::optional<claims::Record> again = claims::parse_record(claims::to_text(*record));
  require(again && again->gpus == record->gpus);
  require(claims::holder_label(*record).find('\x1B') == std::string::npos);

  static const Machine machine = machine_using({10_GiB, 0});
  Situation situation;
  claims::account(situation, machine, {*record, *record}, {.purpose = claims::Purpose::job, .user = "bob"},
                  [](int pid) { return std::vector<os::ProcessId>{{.pid = pid}}; });
  require(!explain(select(machine, {.mem = 20_GiB}, situation)).empty());
}
