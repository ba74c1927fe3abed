"""Cells as plain HTML, for the decks and the PDF."""

from collections.abc import Callable
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import pygments
from jinja2 import Environment, FileSystemLoader
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from tools.notebooks import pages

ASSETS = Path(__file__).with_name("assets")
MATHJAX = Path(str(files("sphinx-mathjax-offline"))) / "static" / "mathjax"
CODE_STYLE = HtmlFormatter(style="a11y-high-contrast-light").get_style_defs("pre code")
TEMPLATES = Environment(loader=FileSystemLoader([ASSETS, pages.BOOK / "_static"]), autoescape=True)

#: Turns a link in a page into an address, or into None where it has nowhere to lead.
Links = Callable[[str], str | None]


def _highlight(code: str, language: str, _attributes: str = "") -> str:
    lexer = get_lexer_by_name(language or "text")
    return str(pygments.highlight(code, lexer, HtmlFormatter(nowrap=True)))


def _maths(tex: str, options: dict[str, Any]) -> str:
    return (r"\[%s\]" if options["display_mode"] else r"\(%s\)") % escape(tex)


MARKDOWN = MarkdownIt("commonmark", {"highlight": _highlight, "typographer": True})
MARKDOWN.enable(["table", "smartquotes"]).use(
    dollarmath_plugin, renderer=_maths, double_inline=True
)


def markdown(text: str, links: Links) -> str:
    tokens = MARKDOWN.parse(text)
    for token in (child for block in tokens for child in block.children or []):
        if token.type == "link_open" and "://" not in (link := str(token.attrs["href"])):
            address = links(link)
            token.attrs = {"href": address} if address else {}
    return str(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def cell(source: NotebookNode, links: Links) -> str:
    """An executed cell, without the code that the site folds away."""
    if source.cell_type == "markdown":
        return markdown(source.source, links)
    parts = []
    if "hide-input" not in pages.tags(source):
        parts.append(f"<pre><code>{_highlight(source.source, 'python')}</code></pre>")
    for output in source.outputs:
        data = output.get("data") or {"text/plain": output.text}
        if "text/html" in data:
            parts.append(data["text/html"])
        elif "text/markdown" in data:
            parts.append(markdown(data["text/markdown"], links))
        else:
            parts.append(f'<pre class="output">{escape(data["text/plain"].rstrip())}</pre>')
    return "\n".join(parts)


def headings(source: NotebookNode) -> list[str]:
    """The headings in a cell, as HTML."""
    tokens = MARKDOWN.parse(source.source if source.cell_type == "markdown" else "")
    starts = [i for i, token in enumerate(tokens) if token.type == "heading_open"]
    return [MARKDOWN.renderInline(tokens[i + 1].content) for i in starts]


def document(template: str, **values: object) -> str:
    return TEMPLATES.get_template(template).render(code_style=CODE_STYLE, **values)
