"""Admin requests for one topic at a time, and the requests that were recorded on a real Inkless."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harness.inkless_rules import DISKLESS, Configs
from harness.messages import Api
from harness.scripted_cluster import TOPIC
from harness.wire import Client

_RECORDED = Path(__file__).parents[1] / "integration/inkless/recorded_answers.jsonl"
_TOPIC_SOURCE = 1


class Answer(NamedTuple):
    code: int
    message: str


class Admin(Client):
    def create(
        self,
        name: str,
        configs: Configs | None = None,
        replication_factor: int = -1,
        *,
        assigned: bool = False,
        validate_only: bool = False,
    ) -> Answer:
        topic = {
            "name": name,
            "num_partitions": -1,
            "replication_factor": replication_factor,
            "assignments": [{"partition_index": 0, "broker_ids": [1]}] if assigned else [],
            "configs": [{"name": key, "value": value} for key, value in (configs or {}).items()],
        }
        fields = {"topics": [topic], "timeout": 30_000, "validate_only": validate_only}
        return _answer(self.call(Api.CreateTopics, 7, **fields).topics)

    def alter(self, name: str, changes: dict[str, str | None], validate_only=False) -> Answer:
        """SET, or DELETE where the value is None."""
        return self._change(Api.IncrementalAlterConfigs, name, changes, validate_only)

    def replace(self, name: str, configs: Configs, validate_only=False) -> Answer:
        """The legacy AlterConfigs."""
        return self._change(Api.AlterConfigs, name, configs, validate_only)

    def _change(self, api: int, name: str, changes: dict, validate_only: bool) -> Answer:
        configs = [
            {"name": key, "config_operation": int(value is None), "value": value}
            for key, value in changes.items()
        ]
        resources = [{"resource_type": TOPIC, "resource_name": name, "configs": configs}]
        return _answer(
            self.call(api, 1, resources=resources, validate_only=validate_only).responses
        )

    def described(self, kind: int, name: str) -> dict:
        """Each config entry by its key. Empty for a topic that does not exist."""
        resource = {"resource_type": kind, "resource_name": name, "configuration_keys": None}
        [result] = self.call(Api.DescribeConfigs, 4, resources=[resource]).results
        return {entry.name: entry for entry in result.configs}

    def stored(self, name: str) -> Configs | None:
        """The topic's overrides, or None if it does not exist."""
        entries = self.described(TOPIC, name).values()
        overrides = {e.name: e.value for e in entries if e.config_source == _TOPIC_SOURCE}
        return overrides if entries else None

    def metadata(self, *names: str):
        """Of all topics, if none is named."""
        topics = [{"name": name} for name in names] or None
        return self.call(Api.Metadata, 12, topics=topics, allow_auto_topic_creation=False)

    def replicas(self, name: str) -> int:
        return len(self.metadata(name).topics[0].partitions[0].replica_nodes)


def _answer(results) -> Answer:
    [result] = results
    return Answer(int(result.error_code), result.error_message or "")


@dataclass(repr=False)
class Case:
    """A request that was made straight to one broker with tiered storage, and what came of it."""

    mode: str
    error: int
    stored: Configs | None = None
    create: Configs | None = None
    replication_factor: int = -1
    assigned: bool = False
    before: Configs | None = None
    alter: dict[str, str | None] | None = None
    replace: Configs | None = None

    def __repr__(self) -> str:
        """The request alone."""
        if self.create is not None:
            replicas = "assigned" if self.assigned else self.replication_factor
            return f"create {self.create} with replicas {replicas}"
        change = f"alter {self.alter}" if self.alter else f"replace {self.replace}"
        return f"{change} on {self.before}"

    def prepare(self, direct: Admin, name: str) -> bool:
        """Makes the topic that the request changes. False if this cluster cannot hold it."""
        if self.before is None:
            return True
        configs = dict(self.before)
        if direct.create(name, configs).code:
            # A broker that refuses both storage keys may add this one by itself.
            configs.pop(DISKLESS, None)
            direct.create(name, configs)
        return direct.stored(name) == self.before

    def send(self, admin: Admin, name: str) -> Answer:
        if self.create is not None:
            return admin.create(name, self.create, self.replication_factor, assigned=self.assigned)
        return admin.alter(name, self.alter) if self.alter else admin.replace(name, self.replace)


def recorded_cases(mode: str | None = None) -> list[Case]:
    cases = [Case(**json.loads(line)) for line in _RECORDED.read_text().splitlines()]
    return [case for case in cases if mode in (None, case.mode)]
