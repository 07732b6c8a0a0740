"""Admin requests for many topics at once."""

from harness.inkless_admin import Admin
from harness.messages import Api
from harness.waiting import wait_until

_DELETE_TOPICS, _BATCH = 20, 200


class TopicAdmin(Admin):
    def create_all(self, topics: dict[str, dict[str, str]]) -> None:
        """One partition each. Returns when the broker describes them."""
        names = list(topics)
        for start in range(0, len(names), _BATCH):
            items = [
                {"name": name, "num_partitions": 1, "replication_factor": -1}
                | {"configs": [{"name": k, "value": v} for k, v in topics[name].items()]}
                for name in names[start : start + _BATCH]
            ]
            results = self.call(Api.CreateTopics, 7, topics=items, timeout=60_000).topics
            assert not any(result.error_code for result in results), results
            wait_until(lambda last=items[-1]["name"]: self.stored(last) is not None)

    def delete(self, *names: str) -> list:
        return self.call(_DELETE_TOPICS, 5, topic_names=list(names), timeout=30_000).responses

    def delete_all(self, prefix: str) -> None:
        self.delete(*(t.name for t in self.metadata().topics if t.name.startswith(prefix)))
