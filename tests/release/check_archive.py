"""The release archive, as a user unpacks it. `braid test release` builds it and runs this file."""

import os
import re
import subprocess

import pytest

from braidlab.system import ROOT

VERSION = re.search(r"<version>(.*?)<", (ROOT / "pom.xml").read_text())[1]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / "my tools"
    folder.mkdir()
    run(folder, "tar", "xf", ROOT / f"target/braid-{VERSION}.tar.gz")
    return folder / f"braid-{VERSION}"


def run(folder, *command):
    # Nothing may lead back to the checkout.
    clean = {key: value for key, value in os.environ.items() if str(ROOT) not in value}
    clean.pop("BRAID_JAR", None)
    done = subprocess.run(
        command,
        cwd=folder,
        env={"PATH": os.defpath, **clean},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_runs_the_tutorials_fabric_with_its_policy(release, tmp_path):
    script = tmp_path / "commands"
    script.write_text(
        "server mptcpize run iperf3 --server --daemon\n"
        "client ping -c 1 -w 30 server\n"
        "client mptcpize run iperf3 --client server --time 120 > /dev/null &\n"
        "sh for try in $(seq 60); do braid show connections | tee /run/seen"
        " | grep -q 'left.*slow.*right' && break; done; cat /run/seen\n"
    )
    options = ["--topology=examples/two-racks.json", "-Dbraid.placement=examples/LeastBusy.java"]
    output = run(release, "./braid", "lab", *options, "--rest-port=0", "--script", script)
    assert re.search("left.*fast.*right", output), output
    assert re.search("left.*slow.*right", output), output


def test_systemd_accepts_the_units(release, tmp_path):
    (tmp_path / "braid").symlink_to(release)
    units = []
    for unit in (release / "systemd").iterdir():
        units.append(tmp_path / unit.name)
        units[-1].write_text(unit.read_text().replace("/opt/braid", str(tmp_path / "braid")))
    assert len(units) == 3
    # It only warns of a key or a value that it does not know.
    assert "braid" not in run(tmp_path, "systemd-analyze", "verify", "--man=no", *units)


def test_the_bundled_libraries_are_credited(release):
    listed = (release / "licenses/THIRD-PARTY.txt").read_text()
    assert all(name in listed for name in ("openflowj", "netty-handler", "logback", "cytoscape"))
    assert "junit" not in listed
    notice = release / "licenses/commons-text/META-INF/NOTICE.txt"
    assert "Apache Commons Text" in notice.read_text()


def test_the_manuals_links_lead_somewhere(release):
    broken = []
    for page in release.rglob("*.md"):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
