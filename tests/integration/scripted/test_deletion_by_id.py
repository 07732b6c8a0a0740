"""A topic's id is looked up before it is deleted, at brokers that lag or are too old."""

import uuid

import pytest

from harness.admin_requests import delete_by_id
from harness.messages import Api

PROTECT = {"rules": "r", "rules.r.include.topic.regexes": "prod", "rules.r.protect": "delete"}
UNKNOWN_TOPIC_ID, UNSUPPORTED_VERSION = 100, 35
ID = uuid.uuid4()


@pytest.fixture(autouse=True)
def _deletes_whatever_is_asked(broker):
    def delete(request) -> dict:
        return {"responses": [{"name": None, "topic_id": t.topic_id} for t in request.body.topics]}

    broker.hooks[Api.DeleteTopics] = delete


@pytest.mark.parametrize(("topic", "code"), [("prod", 44), ("scratch", 0)])
def test_the_look_up_waits_for_a_broker_that_has_not_heard_of_the_id(
    start, broker, connect, topic, code
):
    answers = [{"name": None, "error_code": UNKNOWN_TOPIC_ID}] * 2 + [{"name": topic}]
    broker.hooks[Api.Metadata] = lambda _: {"topics": [answers.pop(0) | {"topic_id": ID}]}

    (result,) = delete_by_id(connect(start(PROTECT)), ID)
    assert (result.topic_id, result.error_code) == (ID, code)
    assert len(broker.received(Api.DeleteTopics)[0].body.topics) == (code == 0)


def test_a_broker_that_cannot_name_an_id_is_not_asked_to_delete_it(start, broker, connect):
    broker.versions[Api.Metadata] = (0, 11)
    (result,) = delete_by_id(connect(start(PROTECT)), ID)
    assert result.error_code == UNSUPPORTED_VERSION
    assert "by its name" in result.error_message
    assert broker.received(Api.DeleteTopics)[0].body.topics == ()
