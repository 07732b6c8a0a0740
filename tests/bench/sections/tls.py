"""CPU with TLS on both sides, beside HAProxy with the same cipher."""

from dataclasses import replace
from functools import partial

from bench.figures import Figure, Table, Target, times
from bench.plan import Plan
from bench.rig import GIB, MIB, Rig, Tls
from bench.traffic import LOADS

REQUESTS = 200


def measure_tls(plan: Plan) -> list[Table]:
    cpu, rates = [], []
    with Rig(plan.build, Tls.BOTH) as rig:
        broker = rig.broker()
        routes = {
            "direct": broker,
            "HAProxy": rig.haproxy(broker),
            "topicgate": rig.route(rig.topicgate(broker)),
        }
        for base in "produce-1MiB", "fetch-1x1MiB":
            name, load = f"{base}, TLS", replace(LOADS[base], requests=REQUESTS).scaled(plan)
            trials = {peer: partial(load.send, route) for peer, route in routes.items()}
            results = plan.interleave(name, trials)
            cpu.append(Figure(name, "s", times(results["cpu"], GIB / load.bytes), Target(1)))
            rates.append(Figure(name, "MiB/s", times(results["rate"], load.bytes / MIB)))
    return [Table("TLS: CPU per GiB", cpu, charted=True), Table("TLS: throughput", rates)]
