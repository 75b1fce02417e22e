#pragma once

#include <string>

#include "platform/child.hpp"

// Pointing a job at a frozen copy of its code, while it keeps its working folder.
namespace gpudibs::jobs {

/// The command as `exec` needs it to run the code in `copy`. Each file of code that it names is replaced by
/// the frozen one, and every Python that it starts takes the project's scripts and modules from the copy. An
/// empty `copy` changes nothing. Throws Error if the copy has gone.
platform::Command with_frozen_code(platform::Command command, const std::string& copy);

/// A shell script in which setting PYTHONPATH does not drop the folder that leads Python to `copy`.
std::string keeping_frozen_imports(std::string script, const std::string& copy);

/// The content of a frozen file as it was in the project, before `keeping_frozen_imports`.
std::string as_in_project(std::string content, const std::string& copy);

}  // namespace gpudibs::jobs
