#pragma once

namespace gpudibs::platform {

/// Whether a server could listen on this TCP port now.
bool is_port_free(int port);

}  // namespace gpudibs::platform
