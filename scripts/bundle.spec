"""PyInstaller's recipe. `scripts/package.py` runs it, and passes the icon and any signing identity."""

import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import clippy

icon, identity = sys.argv[1:]
scripts, package = Path(SPECPATH), Path(clippy.__file__).parent
# Commands, buddies and child processes are loaded by name, so no import leads to them.
modules = [
    ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
    for file in package.rglob("*.py")
]
modules += collect_submodules("pygments.lexers")  # Pygments loads each lexer by name too
modules += collect_submodules("apprise")  # and Apprise each service, which it finds by listing its own source files
UNUSED = re.compile(r"/(_bundled|translations|egldeviceintegrations|generic)/|EglF|lib(qgtk3|gtk-3|gdk|epoxy|cairo|pango|atk|atspi)")

analysis = Analysis(
    [str(scripts / "bundle_entry.py")],
    hiddenimports=modules,  # the Agent SDK comes without its own copy of Claude Code, which is not ours to pass on
    # With the sources, `store.executable.build` gives a bundle the same checksum as its wheel.
    datas=collect_data_files("clippy", include_py_files=True) + copy_metadata("clippy-buddy") + copy_metadata("genai-prices")
    + copy_metadata("agent-client-protocol")
    + collect_data_files("apprise", include_py_files=True)
    + collect_data_files("argcomplete"),
    excludes=["PySide6.QtNetwork", "setuptools", "tkinter"],
)
# These start-up hooks would import Qt and more into every process, `clippy status` included. Qt's wheel needs none.
started = [entry for entry in analysis.scripts if not entry[0].startswith("pyi_rth_")]
binaries = [entry for entry in analysis.binaries if not UNUSED.search(entry[0])]
datas = [entry for entry in analysis.datas if not UNUSED.search(entry[0])]

program = EXE(
    PYZ(analysis.pure),
    started,
    name="clippy",
    exclude_binaries=True,
    console=sys.platform != "darwin",
    codesign_identity=identity or None,  # None signs ad hoc
    entitlements_file=str(scripts / "entitlements.plist") if sys.platform == "darwin" else None,
)
folder = COLLECT(program, binaries, datas, name="clippy")
BUNDLE(  # has an effect only on a Mac
    folder,
    name="Clippy.app",
    icon=icon,
    bundle_identifier="app.clippy-buddy.Clippy",
    version=version("clippy-buddy"),
    info_plist={
        "CFBundleVersion": version("clippy-buddy"),
        "LSApplicationCategoryType": "public.app-category.developer-tools",
        "LSUIElement": True,
        "NSAccessibilityUsageDescription": "Clippy raises the very window that your agent is in.",
        "NSAppleEventsUsageDescription": "Clippy selects your agent's tab, and types there what you send to it.",
        "NSHighResolutionCapable": True,
        "NSLocalNetworkUsageDescription": "Clippy shows your agents' requests on a phone that you have paired.",
    },
)
