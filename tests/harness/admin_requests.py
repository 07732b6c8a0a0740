"""Admin requests that librdkafka cannot send."""

from harness.messages import Api
from harness.wire import Client

_SAFE_DOWNGRADE = 2


def feature_level(port: int, feature: str) -> int:
    with Client(port) as client:
        software = {"client_software_name": "test", "client_software_version": "1"}
        features = client.call(Api.ApiVersions, 4, **software).finalized_features
    return next((each.max_version_level for each in features if each.name == feature), 0)


def set_feature(port: int, feature: str, level: int, version: int = 2):
    """Up or down. Returns the reply."""
    update = {"feature": feature, "max_version_level": level}
    if level < feature_level(port, feature):
        update |= {"allow_downgrade": True, "upgrade_type": _SAFE_DOWNGRADE}
    with Client(port) as client:
        return client.call(Api.UpdateFeatures, version, feature_updates=[update])


def topic_id(port: int, topic: str):
    with Client(port) as client:
        asked = {"topics": [{"name": topic}], "allow_auto_topic_creation": False}
        return client.call(Api.Metadata, 12, **asked).topics[0].topic_id


def delete_by_id(client: Client, *ids) -> tuple:
    """Returns the results."""
    topics = [{"name": None, "topic_id": each} for each in ids]
    return client.call(Api.DeleteTopics, 6, topics=topics, timeout=30000).responses
