"""The stand-in answers as a real Inkless did. The other tests here rely on that."""

import pytest

from harness.inkless_admin import recorded_cases
from harness.inkless_rules import DISKLESS, MODES, TIERED
from harness.scripted_cluster import BROKER, TOPIC


def test_every_recorded_answer_belongs_to_a_mode():
    assert sum(len(recorded_cases(mode)) for mode in MODES) == len(recorded_cases()) == 426


@pytest.mark.parametrize("mode", MODES)
def test_it_gives_the_recorded_answers(inkless, mode, name):
    direct = inkless(mode).direct
    for number, case in enumerate(recorded_cases(mode)):
        topic = f"{name}-{number}"
        assert case.prepare(direct, topic), case
        assert case.send(direct, topic).code == case.error, case
        assert direct.stored(topic) == (case.before if case.error else case.stored), case


@pytest.mark.parametrize(("mode", "count"), list(zip(MODES, [0, 1, 2, 3, 4, 1], strict=True)))
def test_a_broker_describes_its_flags(inkless, mode, count):
    entries = inkless(mode).direct.described(BROKER, "1")
    flags = [
        entries["diskless.storage.system.enable"].value,
        entries["diskless.managed.rf.enable"].value,
        entries["diskless.allow.from.classic.enable"].value,
        entries["diskless.remote.storage.consolidation.enable"].value,
    ]
    assert flags == ["true"] * count + ["false"] * (4 - count)
    assert ("log.diskless.enable" in entries) == (mode == "on+default")


def test_validate_only_judges_and_changes_nothing(inkless, name):
    direct = inkless("on").direct
    both = {DISKLESS: "true", TIERED: "true"}
    assert direct.create(name, both, validate_only=True).code == 40
    assert direct.create(name, {TIERED: "true"}, validate_only=True).code == 0
    assert direct.stored(name) is None
    assert direct.create(name).code == 0
    for change in direct.alter, direct.replace:
        assert change(name, {DISKLESS: "true"}, validate_only=True).code == 40
        assert change(name, {TIERED: "true"}, validate_only=True).code == 0
    assert direct.stored(name) == {}


def test_a_valid_diskless_topic_cannot_be_validated(inkless, name):
    assert inkless("on").direct.create(name, {DISKLESS: "true"}, validate_only=True).code == -1


@pytest.mark.parametrize(("mode", "key"), [("on", DISKLESS), ("consolidation", TIERED)])
def test_a_padded_boolean_breaks_metadata(inkless, mode, key, name):
    direct = inkless(mode).direct
    assert direct.create(name, {DISKLESS: "true"}).code == 0
    assert direct.alter(name, {key: "true "}).code == 0
    assert direct.described(TOPIC, name)[key].value == "true"
    assert direct.metadata(name).topics[0].error_code == -1
    everything = direct.metadata()
    assert (everything.topics, everything.brokers) == ((), ())
