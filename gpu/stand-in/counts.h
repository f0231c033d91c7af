// What the process has asked of its devices. docs/gpu.md has the format.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <unistd.h>

namespace stand_in {

inline const std::string LAUNCH = "launch", TRANSFER = "transfer", READ_BACK = "read-back", PREFETCH = "prefetch",
                         NOTE = "note";

struct Counts {
  std::mutex mutex;
  std::map<std::tuple<std::string, int, std::string>, long> by_kind_device_and_name;

  void print() const {
    std::map<std::string, long> sums;
    for (const auto &[key, count] : by_kind_device_and_name) sums[std::get<0>(key)] += count;
    std::fprintf(stderr, "stand-in: %ld launches, %ld transfers, %ld read-backs, %ld prefetches\n", sums[LAUNCH],
                 sums[TRANSFER], sums[READ_BACK], sums[PREFETCH]);
  }

  void append_to(const char *path) const {
    FILE *file = std::fopen(path, "a");
    if (!file) return std::perror(path);
    // Other processes append too, so each line is one write.
    std::setvbuf(file, nullptr, _IOLBF, BUFSIZ);
    for (const auto &[key, count] : by_kind_device_and_name) {
      const auto &[kind, device, name] = key;
      std::fprintf(file, "%d\tcuda:%d\t%s\t%s\t%ld\n", getpid(), device, kind.c_str(), name.c_str(), count);
    }
    std::fclose(file);
  }

  ~Counts() {
    if (by_kind_device_and_name.empty()) return;
    const char *path = std::getenv("STAND_IN_COUNTS");
    path ? append_to(path) : print();
  }
};

inline Counts counts;

inline void count(const std::string &kind, int device, const std::string &name) {
  const std::lock_guard lock(counts.mutex);
  counts.by_kind_device_and_name[{kind, device, name}]++;
}

} // namespace stand_in
