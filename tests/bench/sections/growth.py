"""CPU per unit of work at two sizes."""

from collections.abc import Callable

from bench.figures import Figure, Table, Target
from bench.plan import Plan
from bench.rig import BenchError, Rig, Route
from bench.traffic import idle_connections, ping
from harness.messages import Api, request, response
from harness.proxy import Proxy
from harness.wire import Client

# Ten times the work: linear cost gives a ratio of 1 per unit, and quadratic cost 10.
FACTOR, TARGET = 10, Target(1.5)
TOPICS, PARTITIONS, REGEXES, CONNECTIONS = 1000, 10_000, 100, 500
PARTITIONS_PER_TOPIC = 20

# Does the work once and returns the proxy's CPU seconds.
Work = Callable[[], float]


class _Exchange:
    """One request through a proxy, and a counter that proves that the proxy worked on it."""

    def __init__(self, proxy: Proxy, frame: bytes, reply_size: int, counter: str, adds: int):
        self.route = Route(proxy.port, proxy.pid)
        self._frame, self._reply_size = frame, reply_size
        before = proxy.metric(counter)
        self.cpu_seconds()
        if proxy.metric(counter) - before < adds:
            raise BenchError(f"topicgate_{counter} did not rise by {adds}:\n{proxy.log()}")

    def send(self, client: Client) -> None:
        client.send(self._frame)
        if len(client.read_frame()) != self._reply_size:
            raise BenchError("a reply is not the one that the broker gave")

    def cpu_seconds(self) -> float:
        with idle_connections(self.route, 1) as (client,):
            before = self.route.settled_cpu_seconds()
            self.send(client)
            return self.route.settled_cpu_seconds() - before


def creation(rig: Rig, topics: int, settings: dict | None = None) -> _Exchange:
    """A CreateTopics in which the policy changes every topic."""
    names = [f"team-{number}.events" for number in range(topics)]
    shape = {"num_partitions": 3, "replication_factor": 3}
    shape["configs"] = [{"name": "retention.ms", "value": "604800000"}]
    frame = request(
        Api.CreateTopics, 7, client_id="large", topics=[shape | {"name": name} for name in names]
    )
    reply = response(Api.CreateTopics, 7, topics=[{"name": name} for name in names])
    proxy = rig.topicgate(rig.broker(canned={("large", Api.CreateTopics): reply}), settings)
    return _Exchange(proxy, frame, len(reply), "decisions_total", topics)


def _topics(rig: Rig, count: int) -> Work:
    return creation(rig, count).cpu_seconds


def _regexes(rig: Rig, count: int) -> Work:
    """None matches, so every topic is tried against all of them."""
    regexes = [rf"team-{number}\.(orders|payments)-[0-9]+" for number in range(count)]
    settings = {"classic.remote.storage.force.exclude.topic.regexes": regexes}
    return creation(rig, 100, settings).cpu_seconds


def _partitions(rig: Rig, count: int) -> Work:
    port = rig.free_port()
    replicas = {"leader_id": 1, "replica_nodes": [1], "isr_nodes": [1]}
    partitions = [replicas | {"partition_index": n} for n in range(PARTITIONS_PER_TOPIC)]
    topics = [
        {"name": f"topic-{number}", "partitions": partitions}
        for number in range(count // PARTITIONS_PER_TOPIC)
    ]
    brokers = [{"node_id": 1, "host": "127.0.0.1", "port": port}]
    reply = response(Api.Metadata, 12, brokers=brokers, topics=topics)
    proxy = rig.topicgate(rig.broker(port, {("large", Api.Metadata): reply}))
    frame = request(Api.Metadata, 12, client_id="large", topics=None)
    return _Exchange(proxy, frame, len(reply), "endpoints_total", 1).cpu_seconds


def _connections(outer: Rig, count: int) -> Work:
    """Opening, one round trip alone and one with all the others open, and closing."""

    def work() -> float:
        # New ports each time: sockets left in TIME_WAIT would slow the proxy's connect().
        with Rig(outer.build) as rig:
            route = rig.route(rig.topicgate(rig.broker()))
            before = route.settled_cpu_seconds()
            with idle_connections(route, count) as clients:
                for client in clients:
                    ping(client)
            return route.settled_cpu_seconds() - before

    return work


def growth_figure(plan: Plan, name: str, prepare: Callable[[Rig, int], Work], small: int) -> Figure:
    small = plan.scaled(small)
    title = f"{small:,} and {small * FACTOR:,} {name}"
    plan.show(f"{title}: preparing")
    with Rig(plan.build) as rig:

        def trial(size: int) -> Callable[[], dict[str, float]]:
            work = prepare(rig, size)
            return lambda: {"cpu": work() / size * 1e6}

        results = plan.interleave(title, {"small": trial(small), "large": trial(small * FACTOR)})
    return Figure(title, "µs", results["cpu"], TARGET, subject="large", baseline="small")


def measure_growth(plan: Plan) -> list[Table]:
    """Half the rounds, because linear and quadratic cost are far apart."""
    plan = plan.thinned(2)
    figures = [
        growth_figure(plan, "topics in a CreateTopics", _topics, TOPICS),
        growth_figure(plan, "partitions in a Metadata reply", _partitions, PARTITIONS),
        growth_figure(plan, "regexes, on 100 topics", _regexes, REGEXES),
        growth_figure(plan, "connections", _connections, CONNECTIONS),
    ]
    return [Table("Growth: CPU per unit", figures)]
