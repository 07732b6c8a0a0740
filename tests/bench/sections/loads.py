"""CPU, latency and memory in plaintext, beside HAProxy and the bare relay."""

from functools import partial

from bench.figures import Figure, Table, Target, times
from bench.plan import Plan
from bench.rig import KIB, MIB, Rig, Route
from bench.traffic import LOADS, Load, idle_connections
from harness.proxy import Proxy

CPU_TARGETS = {
    "produce-1MiB": 0.45,
    "produce-16KiB": 0.80,
    "fetch-1x1MiB": 0.60,
    "fetch-64x16KiB": 0.80,
    "small-1conn": 1.05,
    "small-64conn": 1.05,
}
ROUND_TRIP_TARGET = Target(1.05)
IDLE_CONNECTIONS = 2000


def _peers(rig: Rig, broker: Route) -> dict[str, Route]:
    return {"relay": rig.relay(broker)} | rig.haproxies(broker)


def _send_and_count_splices(load: Load, proxy: Proxy) -> dict[str, float]:
    def forwarded() -> list[float]:
        return [proxy.metric("forwarded_bytes_total", path=path) for path in ("splice", "copy")]

    before = forwarded()
    result = load.send(Route(proxy.port, proxy.pid))
    spliced, copied = (now - then for now, then in zip(forwarded(), before, strict=True))
    return result | {"spliced": 100 * spliced / (spliced + copied)}


def measure_loads(plan: Plan) -> list[Table]:
    cpu, rates, trips, spliced = [], [], [], []
    with Rig(plan.build) as rig:
        broker = rig.broker()
        routes, proxy = {"direct": broker} | _peers(rig, broker), rig.topicgate(broker)
        for name in plan.chosen(CPU_TARGETS):
            load, bound = LOADS[name].scaled(plan), CPU_TARGETS[name]
            trials = {peer: partial(load.send, route) for peer, route in routes.items()}
            trials["topicgate"] = partial(_send_and_count_splices, load, proxy)
            results = plan.interleave(name, trials)
            cpu.append(Figure(name, "µs", times(results["cpu"], 1e6), Target(bound)))
            rates.append(Figure(name, "requests/s", results["rate"]))
            if load.bytes < KIB:
                trips.append(Figure(f"{name}, median", "µs", results["p50"], ROUND_TRIP_TARGET))
                trips.append(Figure(f"{name}, 99th percentile", "µs", results["p99"]))
            else:
                spliced.append(Figure(name, "%", results["spliced"]))
    return [
        Table("CPU per request", cpu, charted=True),
        Table("Round trip", trips),
        Table("Throughput", rates),
        Table("Bytes moved by splice", spliced),
    ]


def _memory(route: Route, connections: int) -> dict[str, float]:
    at_rest = route.resident_bytes()
    with idle_connections(route, connections):
        added = route.resident_bytes() - at_rest
    return {"rest": at_rest / MIB, "connection": added / connections / KIB}


def measure_memory(plan: Plan) -> list[Table]:
    """One round, because only a fresh process shows what a connection adds."""
    with Rig(plan.build) as rig:
        broker = rig.broker()
        routes = _peers(rig, broker)
        routes["topicgate"] = rig.route(rig.topicgate(broker, {"admin.listen": None}))
        connections = plan.scaled(IDLE_CONNECTIONS)
        trials = {name: partial(_memory, route, connections) for name, route in routes.items()}
        results = plan.with_rounds(1).interleave("memory", trials)
    figures = [
        Figure("at rest", "MiB", results["rest"], Target(12, absolute=True)),
        Figure("per idle connection", "KiB", results["connection"], Target(2, absolute=True)),
    ]
    return [Table("Resident memory", figures)]
