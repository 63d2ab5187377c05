"""Switches, OVSDB and queue agents use TLS, and only with certificates that are trusted."""

from certificates import certify, key_store
from patience import PATIENCE_S

from braidlab import Lab, wait_until
from braidlab.openvswitch import DATABASE_SOCKET
from braidlab.system import BRAID, Daemon


def test_only_a_trusted_switch_is_served(tmp_path):
    key, certificate = certify(tmp_path, "controller")
    trusted, stranger = certify(tmp_path, "switch"), certify(tmp_path, "stranger")
    settings = key_store((key, certificate), trusted)

    with Lab("chain:2", controller=False) as lab:
        for switch in lab.topology.switches.values():
            lab.ovs.vsctl("del-controller", switch.bridge)
        lab.start_controller(settings, wait=False)
        lab.controller.wait_until_listening()

        def call_as(identity):
            lab.ovs.vsctl("set-ssl", *map(str, identity), str(certificate))
            for switch in lab.topology.switches.values():
                lab.ovs.vsctl("del-controller", switch.bridge)
                lab.ovs.vsctl("set-controller", switch.bridge, "ssl:127.0.0.1:6653")

        call_as(stranger)
        wait_until(lambda: "TLS with" in lab.controller.log(), "the stranger to be refused")
        wait_until(lambda: "Serving REST" in lab.controller.log(), "REST")
        assert lab.controller.items("switches") == []

        call_as(trusted)
        lab.wait_for_discovery()
        assert lab.ping("h1", lab.hosts["h2"].ip, PATIENCE_S)


def test_queues_are_kept_over_tls_and_only_among_trusted_parties(tmp_path):
    controller, machine, stranger = (certify(tmp_path, n) for n in ("ctl", "machine", "stranger"))
    settings = key_store(controller, machine)
    settings |= {"braid.microflow.ovsdb": "none", "braid.microflow.agent-port": 6655}

    with Lab("chain:2", controller=False, microflow=True) as lab:
        bridges = [switch.bridge for switch in lab.topology.switches.values()]
        lab.ovs.vsctl("set-ssl", *map(str, machine), str(controller[1]))
        lab.ovs.vsctl("del-fail-mode", bridges[0])
        for bridge in bridges:
            lab.ovs.vsctl("del-controller", bridge)
        # The lab's server has no keys, so a second one relays its database over TLS.
        relay = ["ovsdb-server", "--remote=pssl:6640:127.0.0.1", f"--unixctl={tmp_path}/relay"]
        relay += ["-p", machine[0], "-c", machine[1], "-C", machine[1]]
        Daemon("relay", [*relay, f"relay:Open_vSwitch:unix:{DATABASE_SOCKET}"], lab.logs)
        lab.start_controller(settings, wait=False)

        def agent(name, keys):
            options = ["--controller=127.0.0.1:6655", "--ovsdb=ssl:127.0.0.1:6640"]
            options += [f"-D{key}={value}" for key, value in keys.items()]
            return Daemon(name, [BRAID, "queue-agent", *options], lab.logs)

        intruder = agent("intruder", key_store(stranger, controller, machine))
        lab.controller.wait_until(lambda: "agent was refused" in lab.controller.log(), "a refusal")
        intruder.stop()

        agent("agent", key_store(machine, controller))
        for bridge in bridges:
            lab.ovs.vsctl("set-controller", bridge, "ssl:127.0.0.1:6653")
        lab.wait_for_discovery()
        cure = f"ovs-vsctl set-fail-mode {bridges[0]} secure"
        lab.controller.wait_until(lambda: cure in lab.controller.log(), "the warning")
        assert lab.controller.log().count("set-fail-mode") == 1
        assert lab.ping("h1", lab.hosts["h2"].ip, PATIENCE_S)
