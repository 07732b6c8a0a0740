#include "proxy/handlers/auto_creation/streams_topology.h"

#include <doctest/doctest.h>

namespace topicgate {
namespace {

using Subtopology = codec::StreamsGroupHeartbeatRequest::Subtopology;

PartitionCounts counts_of(std::vector<Subtopology> subtopologies) {
  StreamsTopology topology;
  topology.subtopologies = std::move(subtopologies);
  return derive_internal_partitions(topology, {{"one", 1}, {"three", 3}, {"other-three", 3}});
}

Subtopology writer_of(const std::string& sink, const std::string& source) {
  Subtopology sub;
  sub.source_topics = {source};
  sub.repartition_sink_topics = {sink};
  return sub;
}

// It has the changelog "log".
Subtopology reader_of(const std::string& repartition_topic, std::int32_t stated_count = 0) {
  Subtopology sub;
  sub.repartition_source_topics.push_back({.name = repartition_topic, .partitions = stated_count});
  sub.state_changelog_topics.push_back({.name = "log"});
  return sub;
}

TEST_CASE("a Streams topic gets its count from writers that agree") {
  CHECK(counts_of({reader_of("r"), writer_of("r", "three"), writer_of("r", "other-three")}) ==
        PartitionCounts{{"r", 3}, {"log", 3}});
}

TEST_CASE("writers that disagree make only the counts that follow from them ambiguous") {
  CHECK(counts_of({writer_of("r", "one"), writer_of("r", "three"), reader_of("r"),
                   writer_of("apart", "three")}) ==
        PartitionCounts{{"r", ambiguous_count}, {"log", ambiguous_count}, {"apart", 3}});
}

TEST_CASE("a subtopology may be visited before its widest input has a count") {
  Subtopology middle = reader_of("first");
  middle.source_topics = {"one"};
  middle.repartition_sink_topics = {"second"};
  CHECK(counts_of({writer_of("first", "three"), middle}) ==
        PartitionCounts{{"first", 3}, {"log", 3}, {"second", ambiguous_count}});
}

TEST_CASE("a stated count or a join settles what the writers leave open") {
  CHECK(counts_of({writer_of("r", "one"), writer_of("r", "three"), reader_of("r", 4)}) ==
        PartitionCounts{{"r", 4}, {"log", 4}});

  Subtopology joining = reader_of("r");
  joining.source_topics = {"other-three"};
  auto& group = joining.copartition_groups.emplace_back();
  group.source_topics = {0};
  group.repartition_source_topics = {0};
  CHECK(counts_of({writer_of("r", "one"), writer_of("r", "three"), joining}) ==
        PartitionCounts{{"r", 3}, {"log", 3}});
}

TEST_CASE("no count is known while a source topic is missing") {
  CHECK(counts_of({writer_of("r", "missing"), reader_of("r")}).empty());
}

}  // namespace
}  // namespace topicgate
