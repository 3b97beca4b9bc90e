"""The last commit, as users get it: a clone, an archive, a Debian package and a Meson subproject.

These build stnc five times, so they run only on request: python3 -m pytest -m slow
"""

import shutil

import pytest
from conftest import TESTS, installed, run_shell
from installation import check_installation
from manual import blocks_of
from PIL import Image

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("stnc")]

ROOT = TESTS.parent


def slow_blocks(page):
    return [block.text for block in blocks_of(ROOT / page) if block.note == "slow"]


def clone(folder):
    installed("git")("clone", ROOT.as_uri(), folder / "stnc")
    return folder / "stnc"


def test_the_first_command_ends_with_a_picture(tmp_path):
    (block,) = slow_blocks("README.md")
    source = clone(tmp_path)
    output = run_shell(block.splitlines()[0], source, tmp_path)
    assert output.endswith(f"{source}/heat.png\n")
    assert Image.open(source / "heat.png").size == Image.open(ROOT / "docs/heat.png").size
    assert installed("git")("status", "--short", cwd=source).stdout == ""


def test_clone_archive_and_debian_package(tmp_path):
    installed("dh")
    install, pack = slow_blocks("docs/installing.md")
    make_archive, make_package = pack.splitlines()
    source = clone(tmp_path)
    run_shell(install + make_archive, source, tmp_path, HOME=str(tmp_path / "cloned"))
    (archive,) = source.glob("build-release/meson-dist/*.tar.xz")
    shutil.unpack_archive(archive, tmp_path)
    shutil.rmtree(source)

    (source,) = tmp_path.glob("stnc-*")
    run_shell(install + make_package, source, tmp_path, HOME=str(tmp_path / "unpacked"))
    (package,) = tmp_path.glob("stnc_*.deb")
    assert package.name.split("_")[1] == source.name.removeprefix("stnc-")
    installed("dpkg-deb")("--extract", package, tmp_path / "debian")
    shutil.rmtree(source)

    for prefix in ["cloned/.local", "unpacked/.local", "debian/usr"]:
        check_installation(tmp_path / prefix, (tmp_path / prefix).parent)


def test_meson_subproject_without_features(tmp_path):
    host = shutil.copytree(ROOT / "samples/hosts/c-meson", tmp_path / "host")
    (host / "subprojects").mkdir()
    (host / "subprojects/stnc.wrap").write_text(
        f"[wrap-git]\nurl = {ROOT.as_uri()}\nrevision = HEAD\n[provide]\nprogram_names = stnc\n"
    )
    (host / "heat.stn").write_text("use std.image\n" + (host / "heat.stn").read_text())
    script = """meson setup build --force-fallback-for=stnc --auto-features=disabled
                meson compile -C build
                build/plate"""
    assert "centre: 0.6" in run_shell(script, host, tmp_path)
