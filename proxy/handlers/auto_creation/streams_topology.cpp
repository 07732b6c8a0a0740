#include "proxy/handlers/auto_creation/streams_topology.h"

#include <algorithm>
#include <set>
#include <vector>

namespace topicgate {
namespace {

using Subtopology = codec::StreamsGroupHeartbeatRequest::Subtopology;
using CopartitionGroup = codec::StreamsGroupHeartbeatRequest::CopartitionGroup;

// With several ways to a repartition topic, its count depends on the order in which the broker
// visits the subtopologies: that of a java.util.HashMap from their ids.
std::vector<const Subtopology*> in_brokers_order(const std::vector<Subtopology>& subtopologies) {
  std::size_t buckets = 16;
  while (subtopologies.size() > buckets / 4 * 3) buckets *= 2;
  std::multimap<std::size_t, const Subtopology*> by_bucket;
  for (const Subtopology& sub : subtopologies) {
    std::uint32_t hash = 0;
    for (const unsigned char character : sub.subtopology_id) hash = 31 * hash + character;
    by_bucket.emplace((hash ^ (hash >> 16)) % buckets, &sub);
  }
  std::vector<const Subtopology*> ordered;
  ordered.reserve(by_bucket.size());
  for (const auto& [bucket, sub] : by_bucket) ordered.push_back(sub);
  return ordered;
}

class Derivation {
 public:
  Derivation(const StreamsTopology& topology, const PartitionCounts& existing)
      : subtopologies_(topology.subtopologies), existing_(existing) {}

  PartitionCounts run() {
    if (!std::ranges::all_of(subtopologies_, [this](auto& sub) { return has_sources(sub); }) ||
        !size_repartition_topics()) {
      return {};
    }
    for (const Subtopology& sub : subtopologies_) {
      for (const CopartitionGroup& group : sub.copartition_groups) {
        if (!copartition(sub, group)) return {};
      }
    }
    PartitionCounts counts = repartition_;
    for (const Subtopology& sub : subtopologies_) {
      const std::int32_t tasks = tasks_of(sub);
      for (const auto& changelog : sub.state_changelog_topics) {
        counts[changelog.name] = std::max(counts[changelog.name], tasks);
      }
    }
    std::erase_if(counts, [](const auto& entry) { return entry.second <= 0; });
    return counts;
  }

 private:
  [[nodiscard]] bool has_sources(const Subtopology& sub) const {
    return sub.source_topic_regex.empty() &&
           std::ranges::all_of(sub.source_topics,
                               [this](const auto& name) { return existing_.contains(name); });
  }

  // As many as its widest input has partitions.
  [[nodiscard]] std::int32_t tasks_of(const Subtopology& sub) const {
    std::int32_t tasks = 0;
    for (const std::string& name : sub.source_topics) tasks = std::max(tasks, existing_.at(name));
    for (const auto& topic : sub.repartition_source_topics) {
      const auto sized = repartition_.find(topic.name);
      if (sized != repartition_.end()) tasks = std::max(tasks, sized->second);
    }
    return tasks;
  }

  // Unless it states a count, a repartition topic gets that of the first subtopology to write it.
  bool size_repartition_topics() {
    for (const Subtopology& sub : subtopologies_) {
      for (const auto& topic : sub.repartition_source_topics) {
        if (topic.partitions == 0) continue;
        repartition_[topic.name] = topic.partitions;
        fixed_.insert(topic.name);
        stated_counts_.insert(topic.partitions);
      }
    }
    // A real topology takes a few sweeps. The bound keeps a contrived one from taking long.
    constexpr int most_sweeps = 32;
    const std::vector<const Subtopology*> ordered = in_brokers_order(subtopologies_);
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      bool complete = true;
      for (const Subtopology* sub : ordered) {
        const std::int32_t tasks = tasks_of(*sub);
        for (const std::string& sink : sub->repartition_sink_topics) {
          if (tasks > 0) repartition_.emplace(sink, tasks);
          complete = complete && repartition_.contains(sink);
        }
      }
      if (complete) return true;
    }
    return false;
  }

  // Topics that are joined need one count: that of those which cannot change, or else the highest.
  bool copartition(const Subtopology& sub, const CopartitionGroup& group) {
    std::set<std::int32_t> given;
    std::vector<std::int32_t*> free;
    for (const std::size_t index : group.source_topics) {
      if (index >= sub.source_topics.size()) return false;
      given.insert(existing_.at(sub.source_topics[index]));
    }
    // Among repartition topics alone, Kafka 4.4 takes a stated count from anywhere in the topology.
    if (given.empty() && !stated_counts_.empty()) {
      given = {*stated_counts_.begin(), *stated_counts_.rbegin()};
    }
    std::int32_t highest = 0;
    for (const std::size_t index : group.repartition_source_topics) {
      if (index >= sub.repartition_source_topics.size()) return false;
      const auto sized = repartition_.find(sub.repartition_source_topics[index].name);
      if (sized == repartition_.end()) return false;
      highest = std::max(highest, sized->second);
      if (fixed_.contains(sized->first)) {
        given.insert(sized->second);
      } else {
        free.push_back(&sized->second);
      }
    }
    for (std::int32_t* count : free) *count = given.empty() ? highest : *given.begin();
    return given.size() <= 1;
  }

  const std::vector<Subtopology>& subtopologies_;
  const PartitionCounts& existing_;
  PartitionCounts repartition_;
  std::set<std::string> fixed_;
  std::set<std::int32_t> stated_counts_;
};

}  // namespace

PartitionCounts derive_internal_partitions(const StreamsTopology& topology,
                                           const PartitionCounts& existing) {
  return Derivation(topology, existing).run();
}

}  // namespace topicgate
