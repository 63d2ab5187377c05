"""Half an hour of connection churn, partly on saturated links: does anything leak or flap?

The controller is measured at rest three times: cold, after a first spell of churn has loaded its
classes and filled its path cache, and at the end. Growth is from the second to the third.
"""

import contextlib
import json
import os
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from braidlab.experiments._turnover import Fate, Turnover, reset_on_close
from braidlab.lab import Lab
from braidlab.runner import Cell, Experiment, Figures, Results, Run, Settings
from braidlab.system import LabError, batch, run
from braidlab.topology import Topology
from braidlab.traffic import Traffic, permutation

_GAUGES = {
    "heap_kb": "Live heap, KB",
    "descriptors": "File descriptors",
    "entries": "Rules and groups in all switches",
    "connections": "Connections that the controller follows",
}
_RESTS = ("cold", "start", "end")
_DRAIN_LIMIT_S = 30


class _Watch:
    """Samples a lab's controller and switches."""

    def __init__(self, lab: Lab, every_s: float) -> None:
        self.series: dict[str, list[float]] = {name: [] for name in ("time_s", *_GAUGES)}
        self.bytes_by_class: Counter[str] = Counter()
        self.losses: dict[int, str] = {}
        """The link-down and switch-down events, by id."""
        self._lab = lab
        self._every_s = every_s
        self._began = time.monotonic()

    def sample(self) -> dict[str, float]:
        controller = self._lab.controller
        self.bytes_by_class = _live_objects(controller.process.pid)
        sample = {
            "heap_kb": self.bytes_by_class.total() / 1000,
            "descriptors": len(list(Path(f"/proc/{controller.process.pid}/fd").iterdir())),
            "entries": sum(map(self._entries, self._lab.topology.switches)),
            "connections": len(controller.items("connections")),
        }
        for name, value in {"time_s": time.monotonic() - self._began, **sample}.items():
            self.series[name].append(value)
        for event in controller.items("events"):
            if event["kind"] in ("link-down", "switch-down") and event["id"] not in self.losses:
                self.losses[event["id"]] = event["kind"]
                print(f"{event['kind']}: {event['message']}", file=sys.stderr)
        return sample

    def sample_until(self, deadline: float) -> None:
        while deadline - time.monotonic() > self._every_s:
            time.sleep(self._every_s)
            self.sample()
        time.sleep(max(0, deadline - time.monotonic()))

    def sample_at_rest(self) -> dict[str, float]:
        """What has not gone by the limit is counted as left over."""
        deadline = time.monotonic() + _DRAIN_LIMIT_S
        while time.monotonic() < deadline:
            if not self._lab.controller.get("connections", limit=1):
                # A straggling segment may arrive while the sample is taken.
                sample = self.sample()
                if not sample["connections"]:
                    return sample
            time.sleep(0.2)
        return self.sample()

    def _entries(self, switch: str) -> int:
        groups = self._lab.ovs.ofctl("dump-groups", self._lab.topology.switches[switch].bridge)
        return len(self._lab.rules(switch)) + groups.count("group_id=")


def _live_objects(pid: int) -> Counter[str]:
    """Bytes by class, after a full collection."""
    jcmd = Path(f"/proc/{pid}/exe").resolve().with_name("jcmd")
    if not jcmd.exists():
        raise LabError(f"reading the heap takes a JDK, but there is no {jcmd}")
    rows = re.findall(
        r"^ *\d+: +\d+ +(\d+) +(\S+)", run(jcmd, str(pid), "GC.class_histogram"), re.M
    )
    return Counter({name: int(size) for size, name in rows})


def _trunks(lab: Lab) -> list[str]:
    return [port.device for link in lab.topology.links for port in (link.a, link.b)]


@contextlib.contextmanager
def _counting_probes(lab: Lab, figures: dict[str, float]) -> Iterator[None]:
    """Counts LLDP frames before each trunk's queue, and again where they arrive."""
    devices = ", ".join(map(json.dumps, _trunks(lab)))
    chains = [
        f"chain {name} {{ type filter hook {hook} devices = {{ {devices} }} priority 0;"
        " ether type 0x88cc counter; }\n"
        for name, hook in (("sent", "egress"), ("arrived", "ingress"))
    ]
    run("nft", "-f", "-", stdin=f"table netdev probes {{\n{''.join(chains)}}}\n")
    yield
    listing = run("nft", "list", "table", "netdev", "probes")
    sent, arrived = map(int, re.findall(r"packets (\d+)", listing))
    figures.update(probes_sent=sent, probes_dropped=sent - arrived)


def _cpu_ticks() -> tuple[int, int]:
    """Idle, and in all."""
    ticks = [int(each) for each in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[3] + ticks[4], sum(ticks)


def _saturate(lab: Lab, watch: _Watch, settings: Settings) -> dict[str, float]:
    figures: dict[str, float] = {}
    hosts = list(lab.hosts)
    # A pod has four hosts, so each of these crosses the core.
    pairs = [
        (host, hosts[(place + 4 + 2 * number % 9) % len(hosts)])
        for number in range(settings["elephants_per_host"])
        for place, host in enumerate(hosts)
    ]
    with Traffic(lab, send_buffer_bytes=64_000) as traffic:
        elephants = traffic.start(pairs)
        for each in elephants:
            reset_on_close(each.sender)
        began, before, (idle, ticks) = time.monotonic(), lab.link_bytes(), _cpu_ticks()
        with _counting_probes(lab, figures):
            watch.sample_until(began + settings["saturated_s"])
        seconds, after = time.monotonic() - began, lab.link_bytes()
        idle_now, ticks_now = _cpu_ticks()
        figures["elephants_lost"] = sum(each.error is not None for each in elephants)
    loads = [
        (after[hop] - before[hop]) * 8e-6 / seconds / settings["link_mbps"]
        for hop in after
        if not lab.hosts.keys() & hop
    ]
    return figures | {
        "saturated_s": seconds,
        "mean_link_load": statistics.fmean(loads),
        "links": len(loads),
        "links_over_90_percent": sum(load > 0.9 for load in loads),
        "saturated_cpu_share": 1 - (idle_now - idle) / (ticks_now - ticks),
    }


@contextlib.contextmanager
def _lab(settings: Settings) -> Iterator[Lab]:
    topology = Topology.load(
        "fattree:4", link_mbps=settings["link_mbps"], host_mbps=settings["host_mbps"]
    )
    timeouts = {
        "net.floodlightcontroller.forwarding.Forwarding.idle-timeout": settings["idle_timeout_s"],
        "braid.connections.token-lifetime-s": settings["token_lifetime_s"],
    }
    with Lab(topology, settings=timeouts, subflows=2) as lab:
        # A queue that counts bytes nearly always has room for a small probe.
        queue = f"parent 1:1 pfifo limit {settings['queue_packets']}"
        batch("tc", (f"qdisc replace dev {device} {queue}" for device in _trunks(lab)))
        lab.introduce(permutation(lab.hosts, seed=0))
        yield lab
        lab.controller.stop()


class Churn(Experiment):
    def settings(self, quick: bool) -> Settings:
        return {
            "link_mbps": 1,
            "host_mbps": 4,
            "queue_packets": 20,
            "connections_per_s": 20,
            "elephants_per_host": 4,
            # The second and third are parts of the first.
            "churn_s": 18 if quick else 1800,
            "warm_up_s": 4 if quick else 60,
            "saturated_s": 10 if quick else 660,
            "sample_s": 5 if quick else 30,
            "idle_timeout_s": 2 if quick else 10,
            # By default an abandoned connection's tokens are kept for another half hour.
            "token_lifetime_s": 1 if quick else 5,
        }

    def cells(self, quick: bool) -> Sequence[Cell]:
        return [{"topology": "fattree:4"}]

    def repeats(self, cell: Cell, quick: bool) -> int:
        return 1

    def control(self, cell: Cell, settings: Settings) -> None:
        """The run reports its own CPU use and link loads."""

    def measure(self, run: Run) -> Figures:
        settings = run.settings
        main_s = settings["churn_s"] - settings["warm_up_s"]
        # Else a full collection may leave dead objects in place, which would count as live.
        options = f"{os.environ.get('BRAID_JAVA_OPTS', '')} -XX:MarkSweepAlwaysCompactCount=1"
        os.environ["BRAID_JAVA_OPTS"] = options
        with _lab(settings) as lab:
            watch = _Watch(lab, settings["sample_s"])
            turnover = Turnover(lab, settings["connections_per_s"], run.seed)
            rests = [watch.sample()]
            with turnover.running():
                watch.sample_until(time.monotonic() + settings["warm_up_s"])
            rests.append(watch.sample_at_rest())
            at_start = watch.bytes_by_class
            with turnover.running():
                began = time.monotonic()
                watch.sample_until(began + (main_s - settings["saturated_s"]) / 2)
                timed_out_before = turnover.outcomes["timed_out"]
                saturation = _saturate(lab, watch, settings)
                saturation["timed_out_while_saturated"] = (
                    turnover.outcomes["timed_out"] - timed_out_before
                )
                watch.sample_until(began + main_s)
            rests.append(watch.sample_at_rest())
            joins = lab.kernel_counters(lab.hosts)["MPTcpExtMPJoinAckRx"]
        for name, size in (watch.bytes_by_class - at_start).most_common(5):
            print(f"The heap has {size} more bytes of {name}", file=sys.stderr)
        outcomes = [*(fate.name.lower() for fate in Fate), "timed_out", "broken"]
        losses = Counter(watch.losses.values())
        return {
            **{f"connections_{name}": turnover.outcomes[name] for name in outcomes},
            "connections_failed": turnover.outcomes["timed_out"] + turnover.outcomes["broken"],
            "joins": joins,
            **{
                f"{when}_{name}": value
                for when, rest in zip(_RESTS, rests, strict=True)
                for name, value in rest.items()
            },
            **saturation,
            "links_declared_down": losses["link-down"],
            "switches_lost": losses["switch-down"],
            **watch.series,
        }

    def report(self, results: Results) -> Mapping[str, float]:
        rows = [
            {
                "": title,
                **{when: results.spread(f"{when}_{name}").text(digits=0) for when in _RESTS},
                "peak": f"{results.spread(name).high:.0f}",
            }
            for name, title in _GAUGES.items()
        ]
        results.write_table("churn", "The controller at rest, before and after the churn", rows)
        for name, title in _GAUGES.items():
            with results.plot(name.replace("_", "-"), title, "Seconds", "") as axes:
                for each in results.runs:
                    axes.plot(each.figures["time_s"], each.figures[name], marker=".")
                axes.set_ylim(bottom=0)
        growth = {
            f"{name}_growth": results.mean(f"end_{name}") - results.mean(f"start_{name}")
            for name in _GAUGES
        }
        shown = ("links_declared_down", "probes_dropped", "mean_link_load")
        return growth | {name: results.mean(name) for name in shown}


EXPERIMENT = Churn()
