"""A stand-in for an Inkless cluster, which answers admin requests by inkless_rules.py."""

import contextlib
from collections.abc import Iterator

from harness import inkless_rules as rules
from harness.inkless_rules import DISKLESS, MODES, TIERED, Configs, RefusalError
from harness.messages import Api
from harness.scripted_broker import ScriptedBroker
from harness.scripted_cluster import BROKER, TOPIC, ClusterState, Topic

# The settings of the manual's recipe "Diskless by name, tiered otherwise".
BY_NAME = {
    "diskless.force.enable": True,
    "diskless.force.include.topic.regexes": "diskless-.*",
    "classic.remote.storage.force.enable": True,
    "classic.remote.storage.force.exclude.topic.regexes": "diskless-.*",
}
# And those of "Keep data safe".
KEEP_DATA_SAFE = {
    "rules": "durable",
    "rules.durable.default.replication.factor": 3,
    "rules.durable.at.least.replication.factor": 3,
    "rules.durable.default.min.insync.replicas": 2,
    "rules.durable.at.least.min.insync.replicas": 2,
    "rules.durable.force.unclean.leader.election.enable": False,
    "rules.durable.one.of.remote.log.copy.disable": False,
}

_LIST_GROUPS = 16
_UNKNOWN_SERVER_ERROR, _UNKNOWN_TOPIC, _TOPIC_EXISTS, _INVALID_PARTITIONS = -1, 3, 36, 37
_TOPIC_SOURCE, _STATIC_SOURCE, _DEFAULT_SOURCE = 1, 4, 5
_SET, _DELETE, _APPEND = 0, 1, 2

# Each topic key that tests use, the broker's key that it inherits from, and the default.
_TOPIC_KEYS = [
    ("cleanup.policy", "log.cleanup.policy", "delete"),
    ("compression.type", "compression.type", "producer"),
    (DISKLESS, "log.diskless.enable", "false"),
    ("follower.replication.throttled.replicas", None, ""),
    ("leader.replication.throttled.replicas", None, ""),
    ("local.retention.bytes", "log.local.retention.bytes", "-2"),
    ("local.retention.ms", "log.local.retention.ms", "-2"),
    ("max.message.bytes", "message.max.bytes", "1048588"),
    ("min.insync.replicas", "min.insync.replicas", "1"),
    ("remote.log.copy.disable", None, "false"),
    ("remote.log.delete.on.disable", None, "false"),
    (TIERED, None, "false"),
    ("retention.bytes", "log.retention.bytes", "-1"),
    ("retention.ms", "log.retention.ms", "604800000"),
    ("segment.bytes", "log.segment.bytes", "1073741824"),
    ("unclean.leader.election.enable", "unclean.leader.election.enable", "false"),
]
_FLAG_KEYS = {
    "system": "diskless.storage.system.enable",
    "managed_replicas": "diskless.managed.rf.enable",
    "switching": "diskless.allow.from.classic.enable",
    "consolidation": "diskless.remote.storage.consolidation.enable",
    "diskless_by_default": "log.diskless.enable",
}
_BROKER_DEFAULTS = {
    **{key: default for _, key, default in _TOPIC_KEYS if key},
    **dict.fromkeys(_FLAG_KEYS.values(), "false"),
    "auto.create.topics.enable": "true",
    "default.replication.factor": "1",
    "log.retention.hours": "168",
    "log.retention.ms": None,
    "num.partitions": "1",
}
# An internal key, which a broker describes only where it is set.
del _BROKER_DEFAULTS["log.diskless.enable"]


def broker_settings(mode: str) -> Configs:
    """The lines of server.properties that put a broker in one of MODES."""
    flags = {key: "true" for flag, key in _FLAG_KEYS.items() if getattr(MODES[mode], flag)}
    return flags | {"remote.log.storage.system.enable": "true"}


@contextlib.contextmanager
def inkless_cluster(mode: str, nodes: int = 1, settings: Configs | None = None) -> Iterator[int]:
    """Runs nodes 1 to `nodes`, and gives the port of the first."""
    state = InklessState(mode, settings or {})
    with contextlib.ExitStack() as stack:
        brokers = [stack.enter_context(_Broker(n, state)) for n in range(1, nodes + 1)]
        yield brokers[0].port


class _Broker(ScriptedBroker):
    def __init__(self, node_id: int, state: ClusterState):
        super().__init__(node_id, state)
        self.versions[_LIST_GROUPS] = (0, 5)
        self.probe_hooks[_LIST_GROUPS] = lambda _: {"groups": []}


class InklessState(ClusterState):
    """`broker_configs` holds what server.properties would."""

    def __init__(self, mode: str, settings: Configs):
        super().__init__(broker_configs=broker_settings(mode) | settings)
        defaults = {key: self.broker_configs.get(by, value) for key, by, value in _TOPIC_KEYS}
        self._controller = rules.Controller(MODES[mode], defaults)

    def answer(self, api: int, body) -> dict:
        match api:
            case Api.Metadata if self._breaks_metadata(body):
                failed = {"error_code": _UNKNOWN_SERVER_ERROR}
                return failed | {"topics": [failed | {"name": t.name} for t in body.topics or ()]}
            case Api.CreateTopics:
                return self._create_all(body)
            case Api.DescribeConfigs:
                return {"results": [self._described(resource) for resource in body.resources]}
            case Api.AlterConfigs | Api.IncrementalAlterConfigs:
                return {
                    "responses": [
                        {"resource_type": item.resource_type, "resource_name": item.resource_name}
                        | _outcome(self._alter, api, item, body.validate_only)
                        for item in body.resources
                    ]
                }
            case Api.CreatePartitions:
                return {
                    "results": [
                        {"name": topic.name} | _outcome(self._grow, topic, body.validate_only)
                        for topic in body.topics
                    ]
                }
        return super().answer(api, body)

    def _breaks_metadata(self, body) -> bool:
        names = list(self.topics) if body.topics is None else [t.name for t in body.topics]
        known = [self.topics[name].configs for name in names if name in self.topics]
        return self._controller.flags.system and any(map(rules.is_unreadable, known))

    def _create_all(self, body) -> dict:
        made: dict[str, Topic] = {}
        results = [{"name": t.name} | _outcome(self._create, t, made) for t in body.topics]
        if not body.validate_only:
            self.topics.update(made)
        elif any(rules.is_true(topic.configs, DISKLESS) for topic in made.values()):
            # The controller waits for such a topic to appear, and gives up after 10 seconds.
            results = [result | {"error_code": _UNKNOWN_SERVER_ERROR} for result in results]
        return {"topics": results}

    def _create(self, asked, made: dict[str, Topic]) -> None:
        if asked.name in self.topics:
            raise RefusalError("the topic exists", _TOPIC_EXISTS)
        configs = self._controller.create(asked.name, {c.name: c.value for c in asked.configs})
        partitions, replicas = asked.num_partitions, asked.replication_factor
        if self._controller.has_one_replica(configs):
            if abs(replicas) != 1:
                raise RefusalError(
                    "diskless topics have 1 replica", rules.INVALID_REPLICATION_FACTOR
                )
            if asked.assignments:
                raise RefusalError("diskless topics take no assignment", rules.INVALID_REQUEST)
            replicas = 1
        if asked.assignments:
            partitions, replicas = len(asked.assignments), len(asked.assignments[0].broker_ids)
        settings = _BROKER_DEFAULTS | self.broker_configs
        partitions = int(settings["num.partitions"]) if partitions == -1 else partitions
        replicas = int(settings["default.replication.factor"]) if replicas == -1 else replicas
        if not 1 <= replicas <= len(self.addresses):
            raise RefusalError("there are too few brokers", rules.INVALID_REPLICATION_FACTOR)
        made[asked.name] = Topic(configs, partitions, replicas)

    def _alter(self, api: int, item, validate_only: bool) -> None:
        assert item.resource_type == TOPIC, "the stand-in changes only topics"
        topic = self._existing(item.resource_name)
        if len({config.name for config in item.configs}) < len(item.configs):
            raise RefusalError("a key is repeated", rules.INVALID_REQUEST)
        if api == Api.AlterConfigs:
            changes = dict.fromkeys(topic.configs) | {c.name: c.value for c in item.configs}
        else:
            current = self._controller.defaults | topic.configs
            changes = {c.name: _operated(current.get(c.name, ""), c) for c in item.configs}
        configs = self._controller.change(item.resource_name, topic.configs, changes)
        if not validate_only:
            topic.configs = configs

    def _grow(self, asked, validate_only: bool) -> None:
        topic = self._existing(asked.name)
        if asked.count <= topic.partitions:
            raise RefusalError("the count must grow", _INVALID_PARTITIONS)
        if asked.assignments and self._controller.has_one_replica(topic.configs):
            raise RefusalError("diskless topics take no assignment", rules.INVALID_ASSIGNMENT)
        if not validate_only:
            topic.partitions = asked.count

    def _existing(self, name: str) -> Topic:
        if name not in self.topics:
            raise RefusalError("no such topic", _UNKNOWN_TOPIC)
        return self.topics[name]

    def _described(self, resource) -> dict:
        name, entries = resource.resource_name, {}
        result = {"resource_type": resource.resource_type, "resource_name": name}
        if resource.resource_type == BROKER and name:
            entries = {key: (value, _DEFAULT_SOURCE) for key, value in _BROKER_DEFAULTS.items()}
            entries |= {key: (value, _STATIC_SOURCE) for key, value in self.broker_configs.items()}
        elif resource.resource_type == TOPIC:
            if name not in self.topics:
                return result | {"error_code": _UNKNOWN_TOPIC}
            entries = self._topic_entries(self.topics[name].configs)
        return result | {
            "configs": [
                {"name": key, "value": value, "config_source": source}
                for key, (value, source) in entries.items()
                if not resource.configuration_keys or key in resource.configuration_keys
            ]
        }

    def _topic_entries(self, stored: Configs) -> dict[str, tuple[str, int]]:
        """A value is described as it was parsed, not as it is stored."""
        entries = {}
        for key, inherited_from, _ in _TOPIC_KEYS:
            source = _STATIC_SOURCE if inherited_from in self.broker_configs else _DEFAULT_SOURCE
            entries[key] = self._controller.defaults[key], source
            if key in stored:
                items = [item.strip() for item in stored[key].split(",")]
                entries[key] = ",".join(items).lower(), _TOPIC_SOURCE
        return entries


def _outcome(action, *arguments) -> dict:
    try:
        action(*arguments)
    except RefusalError as refusal:
        return {"error_code": refusal.code, "error_message": str(refusal)}
    return {"error_code": 0, "error_message": None}


def _operated(current: str, operation) -> str | None:
    """The value after one operation of an IncrementalAlterConfigs."""
    if operation.config_operation in (_SET, _DELETE):
        return operation.value if operation.config_operation == _SET else None
    items, given = [item for item in current.split(",") if item], operation.value.split(",")
    if operation.config_operation == _APPEND:
        return ",".join(dict.fromkeys(items + given))
    return ",".join(item for item in items if item not in given)
