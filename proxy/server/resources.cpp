#include "proxy/server/resources.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

#include "proxy/server/cpu_quota.h"

namespace topicgate {

std::size_t worker_count(const conf::Settings& settings) {
  if (settings.network_threads > 0) return settings.network_threads;
  constexpr long most_by_default = 4;
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  const long cpus = CPU_COUNT(&allowed);
  return std::clamp(std::min(cpus, cpu_quota().value_or(cpus)), 1L, most_by_default);
}

std::size_t connections_that_fit(const conf::Settings& settings, std::size_t workers) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);

  // For the loops, the admin port's clients, the probe, and the files that a reload reads.
  constexpr std::size_t own_descriptors = 160;
  const std::size_t reserved = own_descriptors + settings.listener.broker_ids.size() +
                               workers * (4 + 2 * settings.limits.pipes);
  const std::size_t spare = limit.rlim_cur - std::min<std::size_t>(reserved, limit.rlim_cur / 2);
  return std::min(settings.limits.connections, spare / 2);
}

}  // namespace topicgate
