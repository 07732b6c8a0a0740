"""How two workers share connections, and the work that comes with them."""

from pathlib import Path

from bench.figures import Figure, Table, Target
from bench.plan import Plan
from bench.rig import Rig, Route
from bench.traffic import LOADS, Load, idle_connections
from harness.proxy import Proxy

IDLE_CONNECTIONS = 500


def _connections(proxy: Proxy, count: int) -> list[float]:
    with idle_connections(Route(proxy.port), count):
        return [value for name, _, value in proxy.samples() if name.endswith("connections_active")]


def _thread_milliseconds(proxy: Proxy) -> dict[str, float]:
    threads = Path(f"/proc/{proxy.pid}/task").iterdir()
    return {path.name: int((path / "schedstat").read_text().split()[0]) / 1e6 for path in threads}


def _cpu(proxy: Proxy, load: Load) -> list[float]:
    """Of the two threads that did the most."""
    before = _thread_milliseconds(proxy)
    load.send(Route(proxy.port))
    after = _thread_milliseconds(proxy)
    return sorted(spent - before.get(thread, 0) for thread, spent in after.items())[-2:]


def measure_workers(plan: Plan) -> list[Table]:
    with Rig(plan.build) as rig:
        proxy = rig.topicgate(rig.broker(), {"num.network.threads": 2})
        idle, load = plan.scaled(IDLE_CONNECTIONS), LOADS["small-64conn"].scaled(plan)

        def figure(name: str, unit: str, share, target: Target) -> Figure:
            def trial() -> dict[str, float]:
                proxy.wait_metric("connections_active", 0)
                return dict(zip(("idler", "busier"), sorted(share()), strict=True))

            results = plan.interleave(name, {"two workers": trial})
            samples = {worker: found["two workers"] for worker, found in results.items()}
            return Figure(name, unit, samples, target, subject="busier", baseline="idler")

        figures = [
            figure(f"{idle} idle", "connections", lambda: _connections(proxy, idle), Target(1.05)),
            figure("CPU under small-64conn", "ms", lambda: _cpu(proxy, load), Target(1.25)),
        ]
    return [Table("Two workers", figures)]
