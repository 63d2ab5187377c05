"""The dashboard in real Chromium, against a real fabric."""

import contextlib
import json
import shutil

from patience import PATIENCE_S, eventually
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from braidlab import Lab, Topology
from braidlab.namespaces import fresh_network
from braidlab.system import BRAID, Daemon
from braidlab.traffic import Traffic

URL = "http://127.0.0.1:8080/"
GRAPH = "const cy = document.getElementById('graph')._cyreg.cy;"


class Page:
    def __init__(self, driver):
        self.driver = driver

    def __getitem__(self, element_id):
        return self.driver.find_element("id", element_id)

    def until(self, condition):
        return WebDriverWait(self.driver, PATIENCE_S, poll_frequency=0.1).until(
            lambda _: condition()
        )

    def graph(self, expression):
        return self.driver.execute_script(f"{GRAPH} return {expression}")

    def drawn_paths(self):
        """Each drawn path's hops, by its colour on the canvas."""
        paths = {}
        for colour, *ends in self.graph(
            """cy.edges('.strand:visible').map(edge => [edge.style('line-color'),
                edge.source().data('label'), edge.target().data('label')])"""
        ):
            paths.setdefault(colour, set()).add(tuple(ends))
        return sorted(sorted(hops) for hops in paths.values())


@contextlib.contextmanager
def dashboard():
    assert shutil.which("chromedriver"), "these tests need Chrome or Chromium, and its chromedriver"
    options = webdriver.ChromeOptions()
    for flag in ("headless=new", "no-sandbox", "no-proxy-server", "window-size=1400,900"):
        options.add_argument(f"--{flag}")
    options.ignore_local_proxy_environment_variables()
    with webdriver.Chrome(service=Service("chromedriver"), options=options) as driver:
        driver.get(URL)
        yield Page(driver)


def reported_paths(lab):
    (connection,) = lab.controller.get("connections", protocol="mptcp")
    return sorted(
        sorted((hop["from"], hop["to"]) for hop in subflow["links"])
        for subflow in connection["subflows"]
    )


def two_paths_as_reported(page, lab, avoiding=None):
    drawn = page.drawn_paths()
    assert drawn == reported_paths(lab)
    assert [len(hops) for hops in drawn if avoiding not in hops] == [4, 4]
    return drawn


def test_follows_a_transfer_through_a_cut_link_and_a_lost_controller():
    fabric = Topology.load("fattree:4", link_mbps=5, host_mbps=20)
    with Lab(fabric, subflows=2) as lab, Traffic(lab) as traffic, dashboard() as page:
        traffic.start([("h1", "h16")])
        page.until(lambda: "MPTCP ×2" in page["connections"].text)  # noqa: RUF001
        page.until(lambda: page.graph("cy.nodes('.switch').length") == 20)
        tiers = page.graph("cy.nodes('.switch').map(n => [n.data('label')[0], n.position('y')])")
        assert [name for name, _ in sorted(set(map(tuple, tiers)), key=lambda t: t[1])] == [*"cae"]

        page["connections"].send_keys(Keys.DOWN)
        paths = eventually(lambda: two_paths_as_reported(page, lab))
        page.until(lambda: page["strands"].text.count("Mbit/s") == 2)
        page.until(lambda: page.graph("cy.edges('.cable[width > 2]').length") == 8)

        cut = next(hop for hop in paths[0] if hop[1].startswith("c"))
        lab.cut(*cut)
        down = "cy.edges('.down').connectedNodes().map(node => node.data('label')).sort()"
        page.until(lambda: page.graph(down) == sorted(cut))
        eventually(lambda: two_paths_as_reported(page, lab, avoiding=cut))
        page.until(lambda: all(name in page["events"].text for name in cut))
        lab.restore(*cut)
        page.until(lambda: page.graph(down) == [])

        page["from"].send_keys("h1\th16\n")
        page.until(lambda: "edge-disjoint 2 paths, 4 hops, 0 links shared" in page["sets"].text)
        page.driver.find_element("css selector", "[value=shortest]").send_keys(Keys.SPACE)
        page.until(lambda: len(page.drawn_paths()) == 4)

        loaded = page.driver.execute_script("return performance.getEntriesByType('resource')")
        assert {entry["name"][: len(URL)] for entry in loaded} == {URL}
        assert page.driver.get_log("browser") == []

        lab.controller.kill()
        page.until(lambda: "does not answer" in page["alert"].text)


def test_switches_with_no_names_show_what_tells_their_dpids_apart(tmp_path):
    # Open vSwitch's bridges always have names, but the benchmark's switches do not.
    bench = [BRAID, "bench", "--topology=chain:2", "--live=4", "--warm-up=0", "--duration=0.1"]
    with fresh_network():
        controller = Daemon("controller", [BRAID], tmp_path)
        controller.wait_until(lambda: URL.rstrip("/") in controller.log(), "REST")
        Daemon("bench", [*bench, "--calm=600"], tmp_path)
        with dashboard() as page:
            page.until(lambda: "2 switches" in page["counts"].text)
            labels = "cy.nodes('.switch').map(node => node.data('label')).sort()"
            page.until(lambda: page.graph(labels) == ["01", "02"])


def test_asks_for_the_token_and_keeps_names_as_text(tmp_path):
    token, markup = "0123456789abcdef", "<img/src=x>"
    fabric = Topology.load("chain:2")
    described = tmp_path / "named.json"
    described.write_text(json.dumps(fabric.document).replace('"s1"', json.dumps(markup)))
    with Lab(fabric, controller=False) as lab:
        settings = [f"-Dbraid.rest.token={token}", f"-Dbraid.topology={described}"]
        controller = Daemon("controller", [BRAID, *settings], lab.logs)
        controller.wait_until(lambda: URL.rstrip("/") in controller.log(), "REST")
        with dashboard() as page:
            page.until(page["token"].is_displayed)
            assert page["counts"].text == ""

            page["token"].send_keys(token + "\n")
            page.until(lambda: "2 switches · 1 link" in page["counts"].text)
            page["from"].send_keys(f"{markup}\ts2\n")
            page.until(lambda: f"{markup} → s2" in page["strands"].text)
            assert page.driver.find_elements("tag name", "img") == []
