#include "jobs/job_spec.hpp"

#include "base/strings.hpp"

namespace gpudibs::jobs {

platform::Parcel pack(JobSpec charge) {
  platform::Parcel parcel{{to_line(charge.entry), std::to_string(charge.variables.size())}};
  for (const auto& [name, value] : charge.variables) parcel.words.insert(parcel.words.end(), {name, value});
  parcel.files.push_back(std::move(charge.log));
  std::move(charge.claim).pack_into(parcel);
  parcel.words.insert(parcel.words.end(), charge.command.begin(), charge.command.end());
  return parcel;
}

JobSpec unpack(platform::Parcel parcel) {
  const std::string line = parcel.take_word();
  std::optional<Entry> entry = parse_entry(line.substr(0, line.rfind('\n')));
  if (!entry) throw Error("a job arrived damaged");
  Environment variables(text::to_integer<std::size_t>(parcel.take_word()).value_or(0));
  for (auto& [name, value] : variables) {
    name = parcel.take_word();
    value = parcel.take_word();
  }
  platform::Fd log = parcel.take_file();
  claims::RecordFile claim = claims::RecordFile::unpack_claim(parcel);
  return {{parcel.words.begin(), parcel.words.end()},
          std::move(variables),
          std::move(*entry),
          std::move(log),
          std::move(claim)};
}

}  // namespace gpudibs::jobs
