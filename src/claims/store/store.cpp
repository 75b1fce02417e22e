#include "claims/store/store.hpp"

#include <algorithm>
#include <tuple>

#include "claims/store/this_process.hpp"

namespace gpudibs::claims {

Records read_all(Store& store, RecordKind kind) {
  Records records;
  for (const std::string& name : store.names(kind)) {
    if (std::optional<Record> record = store.read(kind, name)) records.push_back(std::move(*record));
  }
  std::ranges::sort(records, {}, [](const Record& record) { return std::tie(record.since, record.id); });
  return records;
}

Records live_claims(Store& store, const Machine& machine) {
  Records claims = read_all(store, RecordKind::claim);
  if (!claims.empty()) trace_processes(claims, machine, ancestry_on(machine));
  return claims;
}

}  // namespace gpudibs::claims
