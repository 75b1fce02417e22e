// A user's program, written for release 0.1.0. It prints what it learns as one JSON object, and program.json
// has the answers that must stay.
// If it stops compiling, users' programs do too: mend the headers, not this file.

#include <unistd.h>

#include <gpudibs/build_features.hpp>
#include <gpudibs/gpudibs.hpp>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <type_traits>

GPUDIBS_EMBED_FEATURES(GPUDIBS_FEATURE(FLASH, 1) GPUDIBS_FEATURE(JPEG, 0));

namespace {

using namespace gpudibs::literals;
using namespace std::chrono_literals;
using Strings = std::vector<std::string>;

void show_json(std::string_view name, const std::string& json) {
  std::cout << std::quoted(name) << ": " << json << ",\n";
}

template <class Value>
void write(std::ostream& out, const Value& value) {
  if constexpr (requires { value.has_value(); }) {
    if (value.has_value()) write(out, *value);
  } else if constexpr (requires { out << value; }) {
    out << value;
  } else if constexpr (requires { value.begin(); }) {
    for (const auto& one : value) write(out << ' ', one);
  } else {
    out << to_string(value);
  }
}

template <class... Values>
void show(std::string_view name, const Values&... values) {
  std::ostringstream text;
  (write(text << '|', values), ...);
  std::cout << std::quoted(name) << ": " << std::quoted(text.str()) << ",\n";
}

template <class Error>
bool throws(const auto& call) {
  try {
    call();
  } catch (const Error& error) {
    return *error.what() != '\0';
  }
  return false;
}

template <class Error>
void show_error(std::string_view name) {
  static_assert(std::is_base_of_v<std::runtime_error, Error> && std::is_nothrow_copy_constructible_v<Error>);
  struct Derived : Error {
    using Error::Error;
  };
  show(name, Error("literal").what(), Error{std::string("string")}.what(), Derived("derived").what(),
       throws<gpudibs::Error>([] { throw Error("thrown"); }), throws<Error>([] { throw Derived("thrown"); }));
}

void errors() {
  show_error<gpudibs::Error>("Error");
  show_error<gpudibs::InputError>("InputError");
  show_error<gpudibs::DriverError>("DriverError");
  show_error<gpudibs::NoDeviceError>("NoDeviceError");
  show_error<gpudibs::WaitTimeout>("WaitTimeout");
  show("thrown", throws<gpudibs::InputError>([] { gpudibs::parse_size("20"); }),
       throws<gpudibs::InputError>([] { gpudibs::pick({.only = {"nonsense"}}); }),
       throws<gpudibs::NoDeviceError>([] { return gpudibs::claim({.count = 99}); }));
}

void units() {
  constexpr gpudibs::Size size = 1_GiB + 2_MiB + 3_KiB;
  show("sizes", size.of(std::nullopt), gpudibs::Size::percent(25).of(8_GiB),
       gpudibs::parse_size("1.5G") == gpudibs::Size(1536_MiB), gpudibs::format_size(512_MiB));
  show("others", gpudibs::parse_duration("10m").count(), gpudibs::format_duration(200s),
       gpudibs::parse_capability("sm_86"), gpudibs::parse_criterion("power"), gpudibs::version.empty());
}

void requests() {
  gpudibs::Request request{.count = {1, 3},
                           .by = gpudibs::Criterion::power,
                           .mem = 20_GiB,
                           .per_gpu = std::nullopt,
                           .idle = true,
                           .tolerate = 3_GiB,
                           .max_power = 600,
                           .max_utilization = 95,
                           .max_temperature = 80,
                           .min_total = 10_GiB,
                           .min_capability = gpudibs::Capability{.major = 8, .minor = 0},
                           .name = "h100",
                           .only = {"0-3", "4"},
                           .exclude = {"2"},
                           .nvlink = false,
                           .vendor = gpudibs::Vendor::nvidia,
                           .binaries = {"ops.so"}};
  show_json("pick", to_json(gpudibs::pick(request)));

  Strings& only = request.only;
  only.emplace_back("7:0");
  request.exclude = Strings{"0"};
  request.count = gpudibs::Count::all();
  request.mem = gpudibs::Size::percent(50);
  request.binaries.clear();
  gpudibs::set_option(request, "max-power", "250");
  gpudibs::set_option(request, "exclude", "1,3");
  const Strings exclude = request.exclude;
  show("request", request.count.least, request.count.most, request.by, request.tolerate.of(0), request.idle,
       request.max_power, request.min_capability, request.name, only, exclude, request.vendor);

  const gpudibs::Decision decision = gpudibs::select(gpudibs::probe(), request);
  show_json("select", to_json(decision, -1));
  const gpudibs::PassedOver& passed = decision.passed_over.at(0);
  show("decision", static_cast<bool>(decision), decision.picked.at(0).device.index, passed.device.index,
       passed.reason, gpudibs::visible_devices(decision), explain(decision).empty(),
       decision.summary.empty());
  for (const auto& [name, value] : environment(gpudibs::pick_for_child(), gpudibs::Naming::uuids))
    show(name, value);
}

void machines() {
  const gpudibs::Machine machine = gpudibs::parse_machine(to_json(gpudibs::probe()));
  show("machine", machine.origin, machine.driver.version, machine.driver.cuda, gpudibs::is_mps_available());
  for (const gpudibs::Device& one : gpudibs::devices()) {
    show("device " + gpudibs::label(one.index, one.slice), one.uuid, one.vendor, one.name, one.pci_bus_id,
         one.compute_capability, one.hardware.clock, one.memory.free, one.memory.usable(), one.utilization,
         one.power, one.temperature, one.compute_mode, one.problems.size(), one.processes.size(),
         one.links.size(), one.visibility.ordinal, device_string(one));
  }
  const gpudibs::Device made{.index = 0, .name = "made up", .memory = {.total = 8_GiB, .free = 6_GiB}};
  show_json("made", to_json(gpudibs::select({.devices = {made}}, {.mem = 4_GiB})));
  show_json("demo", to_json(gpudibs::pick({.mem = 20_GiB}, {.from = std::string(gpudibs::demo_machine)})));
}

void claims() {
  gpudibs::Claim claim = gpudibs::claim({.per_gpu = 2, .only = {"2"}}, 1min, {.on_tick = [] {}});
  const gpudibs::Hold hold = gpudibs::hold({.only = {"4"}}, 5min);
  const gpudibs::Status status = gpudibs::status();
  const gpudibs::ClaimStatus& first = status.claims.at(0);
  show_json("hold", to_json(hold));
  show_json("status", to_json(status));
  show("claim", claim.ordinal(), claim.device(), claim.devices(), claim.decision().picked.size(),
       claim.environment().empty(), first.id == claim.id(), first.kind, first.owner.pid == getpid(),
       first.gpus.at(0).memory, status.queue.size(), status.next_pick.picked.size(),
       throws<gpudibs::WaitTimeout>([] { return gpudibs::claim({.only = {"2"}}, 0s); }),
       throws<gpudibs::NoDeviceError>([] { gpudibs::hold_process(getpid()); }));
  gpudibs::Claim moved = std::move(claim);
  moved.release();
  gpudibs::release(hold.id);
  show("released", moved.released(), gpudibs::status().claims.size());
  show("run", gpudibs::run({}, {.command = {"no-such-program"}, .timeout = 1min, .fallback = false}).value());
}

void sweeps() {
  const auto jobs =
      gpudibs::JobList::from_grid({gpudibs::parse_axis("code=0,3"), {.name = "shell", .values = {"sh"}}},
                                  {"{shell}", "-c", "exit {code}"});
  show("jobs", jobs.size(), jobs.command(1), jobs.command_line(1), jobs.label(1), jobs.default_folder(),
       gpudibs::JobList::from_lines("true\n# no\nfalse").size(), gpudibs::JobList::limit);
  const gpudibs::SweepReport report = gpudibs::sweep({}, jobs,
                                                     {.out = "sweep-" + std::to_string(getpid()),
                                                      .jobs = 1,
                                                      .retries = 1,
                                                      .on = gpudibs::Scheduler::local,
                                                      .on_event = [](const std::string&, bool) {},
                                                      .on_progress = [](const gpudibs::SweepProgress&) {},
                                                      .stop_signal = [] { return 0; }});
  show_json("sweep", to_json(report, jobs));
  show("results", report.count(gpudibs::JobState::failed), report.jobs.at(1).exit_status,
       gpudibs::log_tail(report, 1, 5));
}

void diagnoses() {
  const gpudibs::CheckReport report = gpudibs::check("ops.so", {.gpus = {{7, 5}, {9, 0}}, .driver = "580"});
  show_json("check", to_json(std::vector{report}));
  show("verdict", report.ok(), report.gpus.at(1).fit, report.files.at(0).images.at(0).architecture);
  const gpudibs::BuildPlan plan = gpudibs::build_plan(13);
  show("plan", plan.cuda, plan.architectures, plan.defines, plan.toolkit.has_value(), to_json(plan).empty());
  const std::vector<gpudibs::Finding> findings = gpudibs::doctor();
  show("doctor", findings.at(0).area, findings.at(0).severity, to_json(findings).empty());
  show("features", is_enabled(gpudibs::feature_list(), "cuda"), gpudibs::built_with("flash"),
       gpudibs::built_with("JPEG"), is_enabled(gpudibs::feature_list_of("program"), "FLASH"));
  show_json("pressure", to_json(gpudibs::pressure(0.7)));
  const gpudibs::MemoryPressureSnapshot snapshot = gpudibs::memory_pressure(1);
  show("memory", snapshot, snapshot.memory_info.used_bytes(), snapshot.is_below_free_ratio(0.7));
}

void policies() {
  gpudibs::set_device_policy({.gpu = true, .idx = 1});
  show("policy", gpudibs::get_device_policy().idx, gpudibs::resolve_device().devices);
  const gpudibs::ScopedDevicePolicy on_cpu({.gpu = false});
  show("scoped", gpudibs::resolve_device().devices);
  const gpudibs::Placement placement = gpudibs::auto_cuda(
      {.criteria = gpudibs::Criterion::power, .n = 2, .fallback = false, .exclude = {4}, .min_free = 20_GiB});
  show("auto_cuda", placement.devices);
}

}  // namespace

int main() try {
  std::cout << "{\n";
  for (const auto part : {errors, units, requests, machines, claims, sweeps, diagnoses, policies}) part();
  std::cout << "\"finished\": true}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
