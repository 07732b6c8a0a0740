"""The loads again, with the proxies behind an interface that has Ethernet's packet size."""

from functools import partial

from bench.figures import BEST, Figure, Table, times
from bench.network import MTU, veth_pair
from bench.plan import Plan
from bench.rig import Rig
from bench.traffic import LOADS

NAMES = ["produce-1MiB", "produce-16KiB", "fetch-64x16KiB", "small-64conn", "produce-1MiB-tls"]


def measure_veth(plan: Plan) -> list[Table]:
    """A third of the rounds, because it only shows whether loopback misleads."""
    figures = []
    with veth_pair() as network:
        for name in plan.chosen(NAMES):
            load = LOADS[name].scaled(plan)
            with Rig(plan.build, load.tls, network) as rig:
                broker = rig.broker()
                routes = rig.haproxies(broker) | {"topicgate": rig.route(rig.topicgate(broker))}
                trials = {peer: partial(load.send, route) for peer, route in routes.items()}
                cpu = plan.thinned(3).interleave(name, trials)["cpu"]
            figures.append(Figure(name, "µs", times(cpu, 1e6), baseline=BEST))
    return [Table(f"Across a veth pair with an MTU of {MTU:,}: CPU per request", figures)]
