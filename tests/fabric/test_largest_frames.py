"""Frames too long for an OpenFlow message, or cut short: Open vSwitch reports them all."""

import socket
import subprocess

from patience import eventually

from braidlab import Lab

VLAN_TAG = b"\x81\x00\x00\x01"
LARGEST_MTU = 65_535
EXPERIMENTAL_ETHERTYPE = b"\x88\xb5"


def test_a_switch_keeps_its_connection():
    with Lab("chain:2") as lab:
        interface = lab.hosts["h1"].interfaces[0]
        mtu = ["mtu", str(LARGEST_MTU)]
        subprocess.run(["ip", "link", "set", interface.port.device, *mtu], check=True)
        lab.run("h1", "ip", "link", "set", interface.device, *mtu)
        with lab.on("h1"):
            wire = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
        wire.bind((interface.device, 0))

        def connections():
            return {s["name"]: s["address"] for s in lab.controller.items("switches")}

        before = connections()
        with wire:
            for size in (14, 17, 18, 20, 21, 22, 60):
                wire.send((b"\xff" * 6 + bytes([2, 2, 0, 0, 0, size]) + VLAN_TAG * 12)[:size])
            for number, size in enumerate([9000, 65_480, 65_490, 65_520, 65_531]):
                # Each comes from a new address, which shows when the controller has read it.
                source = bytes([2, 1, 0, 0, 0, number])
                frame = (b"\xff" * 6 + source + EXPERIMENTAL_ETHERTYPE).ljust(size, b"\0")

                def learned(frame=frame, source=source):
                    wire.send(frame)
                    assert source.hex(":") in [h["mac"] for h in lab.controller.items("hosts")]

                eventually(learned)

        assert connections() == before
        assert "WARN" not in lab.controller.log()
