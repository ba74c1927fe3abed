"""The package as one file for students, and the words that tell them how to install it."""

import tomllib
import zlib
from pathlib import Path
from typing import Any

from hatchling.builders.wheel import WheelBuilder

from tools import ROOT
from tools.course import links
from tools.notebooks.executed import folder_digest

REQUIREMENTS = "requirements.txt"  # on the site it names the wheel, and its own name never changes
INSTRUCTIONS = """\
**Install the book's package first.** You need Python 3.11 or newer. {fetch}Paste this line into \
a new code cell, and run it with Shift+Enter:

```text
%pip install {what}
```

- **In JupyterLab,** when it has finished, delete that cell and save. Choose *Kernel → Restart \
Kernel*, and reload the browser's page. Do all this again if a newer notebook of the book \
does not run.
- **In Colab,** restart the session if it asks you to. Colab forgets what you upload or \
install, so do all this again each time you come back."""
FETCH = """\
Download `{name}`{source}. Put it in the same folder as the notebook, and do not rename or unpack \
it. In Colab, click the folder icon on the left and upload it there.

"""
ELSEWHERE = " from your teacher, or from the first page of the book's website"


def project() -> dict[str, Any]:
    """pyproject.toml, with a checksum of the package added to its version.

    pip keeps what is installed if the versions are equal, so every edit must give a new one.
    A local version would do, but some hosts and course platforms rewrite the + in a file's name.
    """
    text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    checksum = zlib.crc32((text + folder_digest(ROOT / "lossbook")).encode())
    config = tomllib.loads(text)
    config["project"]["version"] += f".post{checksum}"
    return config


def name() -> str:
    return f"lossbook-{project()['project']['version']}-py3-none-any.whl"


def write(folder: Path) -> Path:
    [file] = WheelBuilder(str(ROOT), config=project()).build(directory=str(folder))
    return Path(file)


def instructions(source: str = ELSEWHERE) -> str:
    """How to install it, in Markdown. Without the site's address, `source` says where it is."""
    if address := links.address():
        return INSTRUCTIONS.format(fetch="", what=f"-r {address}{REQUIREMENTS}")
    fetch = FETCH.format(name=name(), source=source)
    return INSTRUCTIONS.format(fetch=fetch, what=f'"./{name()}[notebook]"')
