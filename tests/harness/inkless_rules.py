"""What an Inkless controller accepts for a topic, and what it then stores. No I/O.

`Configs` are a topic's overrides. Inkless reads a boolean in two ways: its validation trims the
text, and the code that acts on it does not. Both are kept here, because they disagree on "true ".
"""

import re
from dataclasses import dataclass

DISKLESS, TIERED = "diskless.enable", "remote.storage.enable"
INVALID_REPLICATION_FACTOR, INVALID_ASSIGNMENT, INVALID_CONFIG, INVALID_REQUEST = 38, 39, 40, 42
SYSTEM_TOPICS = {
    "__consumer_offsets",
    "__transaction_state",
    "__share_group_state",
    "__cluster_metadata",
    "__remote_log_metadata",
}

Configs = dict[str, str]


class RefusalError(Exception):
    def __init__(self, message: str, code: int = INVALID_CONFIG):
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Flags:
    system: bool = False
    managed_replicas: bool = False
    switching: bool = False
    consolidation: bool = False
    diskless_by_default: bool = False


MODES = {
    "off": Flags(),
    "on": Flags(system=True),
    "managed": Flags(system=True, managed_replicas=True),
    "switching": Flags(system=True, managed_replicas=True, switching=True),
    "consolidation": Flags(system=True, managed_replicas=True, switching=True, consolidation=True),
    "on+default": Flags(system=True, diskless_by_default=True),
}
WITH_DISKLESS = [mode for mode, flags in MODES.items() if flags.system]


def is_true(configs: Configs, key: str) -> bool:
    """The reading that does not trim."""
    return configs.get(key, "").lower() == "true"


def is_unreadable(configs: Configs) -> bool:
    """Whether the broker throws when it builds this topic's metadata."""
    read = [DISKLESS, TIERED] if is_true(configs, DISKLESS) else [DISKLESS]
    return any(configs.get(key, "false").lower() not in ("true", "false") for key in read)


@dataclass
class Controller:
    flags: Flags
    defaults: Configs
    """Every topic key, with the value that a topic inherits."""

    def create(self, name: str, asked: Configs) -> Configs:
        configs = dict(asked)
        system_topic = name in SYSTEM_TOPICS
        asks_for_classic = configs.get(DISKLESS, "").strip().lower() == "false"
        if asks_for_classic and not self.flags.system and not system_topic:
            del configs[DISKLESS]
            configs[TIERED] = "true"
        self._validate({}, configs)
        if system_topic and is_true(configs, DISKLESS):
            raise RefusalError("a system topic cannot be diskless", INVALID_REQUEST)
        # What follows is stored without being validated again.
        diskless = is_true(self.defaults | configs, DISKLESS) and not system_topic
        if DISKLESS in configs or self.flags.diskless_by_default:
            configs[DISKLESS] = str(diskless).lower()
        if diskless and self.flags.consolidation:
            configs.setdefault(TIERED, "true")
        return configs

    def has_one_replica(self, configs: Configs) -> bool:
        """Whether the controller places this topic by itself, on one broker."""
        return is_true(configs, DISKLESS) and not self.flags.managed_replicas

    def change(self, name: str, stored: Configs, changes: dict[str, str | None]) -> Configs:
        """`None` deletes a key. A legacy AlterConfigs deletes each key that it leaves out."""
        if changes.get(DISKLESS, "") is None:
            raise RefusalError(f"{DISKLESS} cannot be deleted")
        switch = is_true(changes, DISKLESS) and not is_true(stored, DISKLESS)
        if switch and not self.flags.switching:
            raise RefusalError("an existing topic cannot become diskless")
        if switch and changes.get(TIERED) is None:
            changes = changes | {TIERED: "true"}
        configs = {key: value for key, value in (stored | changes).items() if value is not None}
        if name in SYSTEM_TOPICS and is_true(configs, DISKLESS):
            raise RefusalError("a system topic cannot be diskless")
        self._validate(stored, configs)
        if switch and is_true(self.defaults | configs, "unclean.leader.election.enable"):
            raise RefusalError("a topic with unclean leader election cannot become diskless")
        return configs

    def _validate(self, stored: Configs, configs: Configs) -> None:
        values = {key: self._parse(key, text) for key, text in (self.defaults | configs).items()}
        if DISKLESS in configs:
            self._validate_diskless(stored, configs, values)
        if values[TIERED]:
            _validate_tiered(values)
        elif is_true(stored, TIERED) and not values["remote.log.delete.on.disable"]:
            raise RefusalError("tiering cannot end unless the remote data is deleted")

    def _parse(self, key: str, text: str):
        """A key has the type that its default looks like."""
        if key not in self.defaults:
            raise RefusalError(f"unknown topic config {key}")
        text = text.strip()
        if self.defaults[key] in ("true", "false"):
            if text.lower() not in ("true", "false"):
                raise RefusalError(f"{key} is not a boolean")
            return text.lower() == "true"
        if re.fullmatch(r"-?\d+", self.defaults[key]):
            if not re.fullmatch(r"[-+]?\d+", text):
                raise RefusalError(f"{key} is not a number")
            return int(text)
        return text

    def _validate_diskless(self, stored: Configs, configs: Configs, values: dict) -> None:
        if not self.flags.system:
            raise RefusalError(f"{DISKLESS} cannot be set while the diskless system is off")
        diskless, was_diskless = values[DISKLESS], is_true(stored, DISKLESS)
        # The validation takes a topic with no overrides for a new one.
        if stored and diskless and not was_diskless and not self.flags.switching:
            raise RefusalError("an existing topic cannot become diskless")
        if was_diskless and not diskless:
            raise RefusalError("a diskless topic cannot become classic")
        if TIERED not in configs and TIERED not in stored:
            return
        tiered = values[TIERED] if TIERED in configs else is_true(stored, TIERED)
        both_on = diskless and values[TIERED] and self.flags.switching
        both_stay_off = {DISKLESS, TIERED} <= stored.keys() and not diskless and not tiered
        # Consolidation looks only at the stored value of a key that is being deleted.
        consolidated = self.flags.consolidation and was_diskless and tiered
        if not (both_on or both_stay_off or consolidated):
            raise RefusalError(f"{DISKLESS} and {TIERED} cannot both be set")


def _validate_tiered(values: dict) -> None:
    if values["cleanup.policy"] not in ("delete", ""):
        raise RefusalError("a compacted topic cannot be tiered")
    for key in ("retention.ms", "retention.bytes"):
        total, local = values[key], values[f"local.{key}"]
        if total >= 0 and (local == -1 or local > total):
            raise RefusalError(f"local.{key} is above {key}")
        if values["remote.log.copy.disable"] and local not in (-2, total):
            raise RefusalError(f"local.{key} must equal {key} while copying is off")
