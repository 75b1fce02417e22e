#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/rules/accounting.hpp"
#include "claims/store/record_text.hpp"
#include "machines.hpp"
#include "target.hpp"

namespace gpudibs {
namespace {

void use(const claims::Record& record) {
  const claims::Record again = claims::parse_record(claims::to_text(record)).value_or(claims::Record());
  require(std::ranges::equal(again.gpus, record.gpus, {}, &claims::Share::memory, &claims::Share::memory));
  require(claims::holder_label(record).find('\x1B') == std::string::npos);

  static const Machine machine = machine_using({10_GiB, 0});
  SelectContext context;
  claims::account(context, machine, {record, record}, {.purpose = claims::Purpose::job, .user = "bob"},
                  Seconds());
  require(!explain(select(machine, {.mem = 20_GiB}, context)).empty());
}

}  // namespace

/// Few mutations would find the checksum, so the input is also tried under a first line that is right.
void fuzz(std::string_view input) {
  if (const auto record = claims::parse_record(input)) use(*record);
  text::take_until(input, '\n');
  const std::uint64_t checksum = text::hash(input.substr(0, input.find("\n\n") + 1));
  if (const auto record = claims::parse_record(text::format("gpudibs-record 1 {:016x}\n{}", checksum, input)))
    use(*record);
}

}  // namespace gpudibs
