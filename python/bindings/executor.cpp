// The GrowingSweep under Python's Executor.

#include "bindings.hpp"

namespace gpudibs::python {

void bind_executor(const nb::module_& module) {
  nb::class_<GrowingSweep>(module, "GrowingSweep")
      .def("__init__",
           [](GrowingSweep* self, const std::vector<nb::bytes>& command, const nb::bytes& name,
              const nb::bytes& folder, const nb::dict& keywords) {
             Sweep settings = take_local_settings(keywords);
             settings.out = to_path(folder);
             const Request request = to_request(keywords);
             blocking_with_sys_path(
                 [&, words = to_paths(command), shown = to_path(name)](const Options& options) {
                   new (self) GrowingSweep(request, words, shown, settings, options);
                 });
           })
      .def_prop_ro("id", &GrowingSweep::id)
      .def_prop_ro("has_ended", &GrowingSweep::has_ended)
      .def("add", &GrowingSweep::add)
      .def("cancel", &GrowingSweep::cancel)
      .def("close", &GrowingSweep::close)
      .def("stop", &GrowingSweep::stop)
      .def("finish", [](GrowingSweep& sweep) { blocking([&](const Options&) { sweep.finish(); }); })
      .def("next", [](GrowingSweep& sweep, double seconds) -> nb::object {
        const auto news = blocking([&](const Options&) { return sweep.next(Seconds(seconds)); });
        if (!news) return nb::none();
        return nb::make_tuple(news->number, to_python(news->state), news->exited, to_python(news->text));
      });
  module.attr("most_jobs") = JobList::limit;
}

}  // namespace gpudibs::python
