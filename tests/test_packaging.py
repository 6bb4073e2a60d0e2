import ast
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT, demo_file

MAY_IMPORT = {
    "crosscheck": set(),
    "models": {"crosscheck", "torch"},
    "db": {"crosscheck", "sqlalchemy"},
    "workbench": {"crosscheck", "models", "db", "torch", "streamlit"},
}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_each_package_keeps_to_its_layer(package):
    imported = {
        (getattr(node, "module", None) or alias.name).partition(".")[0]
        for file in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    assert imported & {*MAY_IMPORT, "torch", "sqlalchemy", "streamlit"} <= {
        package,
        *MAY_IMPORT[package],
    }


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job_elsewhere(tmp_path, route):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    alone = ["--no-deps", "--no-build-isolation", "--no-index"]
    if route == "wheel":
        subprocess.run([*pip, "wheel", *alone, "-w", tmp_path, ROOT], check=True)
        (target,) = tmp_path.glob("*.whl")
        with zipfile.ZipFile(target) as wheel:
            tops = {name.partition("/")[0] for name in wheel.namelist() if ".dist-info" not in name}
        assert tops == set(MAY_IMPORT)
    elif (ROOT / ".git").exists() and shutil.which("git"):
        target = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs git, and a checkout")
    subprocess.run([*pip, "install", *alone, "--target", tmp_path / "site", target], check=True)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, text=True
        )

    paths = run(
        "-c",
        "from models.folder import *; from crosscheck.locate import *; print(WeightsFolder().path, EMBEDDED)",
    )
    assert paths.count(str(tmp_path / "site")) == 2
    run("site/bin/gaiji", "check", "site/workbench/data/demo/images")
    run("site/bin/gaiji", "export", "-o", "out.tsv", "--include", "agreed")
    assert f"{demo_file('䴉').name}\t䴉" in (tmp_path / "out.tsv").read_text("utf-8")
