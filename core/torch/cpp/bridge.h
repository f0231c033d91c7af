#pragma once

#include <cstring>
#include <exception>

// Runs `body`, and gives Rust null or an error message that it must free.
template <typename Body> char *guarded(Body body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const std::exception &error) {
    return strdup(error.what());
  }
}
