#include "bindings.hpp"

namespace gpudibs::python {

void bind_background(nb::module_& module) {
  using Ids = std::vector<std::string>;
  module.def("submit", [](const std::vector<nb::bytes>& command, bool first, const Ids& after,
                          const nb::dict& keywords) {
    Submission job{.first = first, .after = after, .terms = take_terms(keywords)};
    for (const nb::bytes& word : command) job.command.push_back(to_path(word));
    const Request request = to_request(keywords);
    return blocking_with_sys_path([&](const Options& options) { return submit(request, job, options); });
  });
  module.def("jobs", [] { return to_python(blocking([](const Options&) { return list_jobs(); })); });
  module.def("clear_jobs", [] { return blocking([](const Options&) { return clear_jobs(); }); });
  module.def("cancel",
             [](const Ids& ids) { blocking([&](const Options& options) { cancel_jobs(ids, options); }); });
  module.def("wait", [](const Ids& ids) {
    return to_python(blocking([&](const Options& options) { return wait_for_jobs(ids, options); }));
  });
  module.def("logs", [](const std::string& id) {
    std::string output;
    blocking([&](const Options&) { read_log(id, [&](std::string_view piece) { output += piece; }); });
    return to_python(output);
  });
}

}  // namespace gpudibs::python
