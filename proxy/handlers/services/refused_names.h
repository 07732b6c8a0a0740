// The topics whose explicit creation the policy has refused lately. To auto-create one of them
// would give its creator a topic with other settings than it asked for, and no error.
#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace topicgate {

class RefusedNames {
 public:
  using Time = std::chrono::steady_clock::time_point;
  static constexpr std::chrono::minutes lifetime{10};
  static constexpr std::size_t capacity = 10'000;  // past it, the oldest name goes

  void add(std::string_view name, Time now);
  void remove(std::string_view name);
  // Whether the name is there. If so, its lifetime starts again.
  [[nodiscard]] bool renew(std::string_view name, Time now);

 private:
  struct Entry {
    std::string name;
    Time renewed;
  };

  void erase(std::list<Entry>::iterator entry);

  std::mutex mutex_;
  std::list<Entry> oldest_first_;
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_name_;
};

}  // namespace topicgate
