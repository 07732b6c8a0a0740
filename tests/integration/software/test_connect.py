"""A distributed Connect worker runs a sink with its own DLQ under each recipe."""

from harness.ports import free_ports
from harness.stage import NAMING, under_each_recipe

STORES = {"config": "configs", "offset": "offsets", "status": "status"}


@under_each_recipe(NAMING)
def test_the_sink_gets_the_good_record_and_the_dlq_the_bad_one(stage, frameworks):
    topic, dlq = stage.existing("events"), f"{stage.team}.events.dlq"
    stage.direct.produce(topic, ["{broken", '"fine"'])
    stage.allow("group", f"connect-{stage.team}")
    worker = stage.java_config("producer.", "consumer.", "admin.") | {
        "group.id": f"{stage.team}-workers",
        "listeners": f"http://127.0.0.1:{free_ports(1)[0]}",
        "plugin.discovery": "service_load",
        "key.converter": "org.apache.kafka.connect.storage.StringConverter",
        "value.converter": "org.apache.kafka.connect.json.JsonConverter",
        "value.converter.schemas.enable": False,
    }
    for store, suffix in STORES.items():
        worker[f"{store}.storage.topic"] = f"{stage.team}-connect-{suffix}"
        worker[f"{store}.storage.replication.factor"] = stage.replicas
    connector = {
        "name": stage.team,
        "connector.class": "Sink",
        "topics": topic,
        "errors.tolerance": "all",
        "errors.deadletterqueue.topic.name": dlq,
        "errors.deadletterqueue.topic.replication.factor": stage.replicas,
    }

    assert frameworks.run("connect", worker, connector=connector) == "fine"

    assert stage.direct.consume(dlq, 1) == ["{broken"]
    assert stage.direct.configs(dlq) == stage.supplied
    assert stage.refusals() == {}
