"""Markdown and LaTeX as harmless HTML and MathML, which need no script or network to be shown."""

import html
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from tools.course.grade import pictures
from tools.course.grade.pictures import Picture

HTML = (
    "a|b|blockquote|br|center|code|dd|del|details|div|dl|dt|em|font|h1|h2|h3|h4|h5|h6|hr|i|img|ins|"
    "kbd|li|mark|ol|p|pre|s|small|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|tt|u|ul"
)
MATHML = (
    "math|menclose|mfrac|mi|mmultiscripts|mn|mo|mover|mpadded|mphantom|mprescripts|mroot|mrow|"
    "mspace|msqrt|mstyle|msub|msubsup|msup|mtable|mtd|mtext|mtr|munder|munderover"
)
MATHML_ATTRIBUTES = (
    "accent|accentunder|columnspan|depth|display|displaystyle|form|height|largeop|linethickness|"
    "lspace|mathvariant|maxsize|minsize|movablelimits|notation|rspace|scriptlevel|stretchy|style|"
    "symmetric|voffset|width"
)
CLEANER = nh3.Cleaner(
    tags={*HTML.split("|"), *MATHML.split("|")},
    attributes={tag: set(MATHML_ATTRIBUTES.split("|")) for tag in MATHML.split("|")}
    | {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}}
    | {tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    attribute_filter=lambda _tag, name, value: (
        value if value.startswith({"src": "data:image/", "href": "http"}.get(name, "")) else None
    ),
    url_schemes={"data", "http", "https"},
    allowed_classes={"span": {"lost"}},
    set_tag_attribute_values={"details": {"open": ""}},
)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKDOWN.validateLink = lambda url: True  # type: ignore[method-assign]  # left to CLEANER

TAG = rf"""/?(?i:{HTML})(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))*\s*/?>"""
SOURCE = re.compile(r"""(?i)<img\s[^<>]*?(?<=\s)src\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)[^<>]*>""")
# As in Jupyter, maths is lifted out before Markdown can see its stars, bars and blank lines.
LIFTED = re.compile(
    r"(?P<kept>(?P<fence>`{3,9}|~{3,9}).*?(?P=fence)|(?P<tick>``?)[^`\n]+(?P=tick)|\\[$<`]"
    r"|<https?://[^\s<>]*>|\]\(<[^<>\n]*>)"
    r"|\$\$(?P<display>.{1,4000}?)\$\$|\\\\?\[(?P<display_>.{1,4000}?)\\\\?\]"
    r"|(?P<display__>\\begin\{(?P<name>\w+\*?)\}.{,4000}?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:\\.|(?!\n\s*\n)[^$\\]){1,4000})\$|\\\\?\((?P<inline_>.{1,4000}?)\\\\?\)"
    rf"|data:[\w/+.-]+;base64,[\w+/=]+|<(?!{TAG})|@@",
    re.DOTALL,
)
# A recursive macro or very deep nesting makes math-core end the process, so it expands no macros.
LATEX = LatexToMathML(max_expansions=0, allow_unreliable_rendering=True)
LONGEST = 4000  # characters in a formula
GROUP = r"\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|def)\{?(\\[a-zA-Z]+)\}?(?:\[(\d)\])?" + GROUP)
# What Jupyter's MathJax accepts, as math-core spells it.
SPELLINGS = {
    r"\\(begin|end)\{(align|split|flalign)\*?\}": r"\\\1{aligned}",
    r"\\(begin|end)\{(equation|gather|multline)\*?\}": r"\\\1{gathered}",
    r"(?s)\\begin\{eqnarray\*?\}(.*?)\\end\{eqnarray\*?\}": r"\\begin{darray}{rcl}\1\\end{darray}",
    r"\\[mh]box\b": r"\\text",
    r"\\text\{([^{}$]*)\$([^$]*)\$": r"\\text{\1}\2\\text{",
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\label\{[^{}]*\}|\\no(number|tag)\b": "",
    r"(?<!\\)%": r"\\%",
    r"(?s)\A(?!.*\\begin)(.*\\\\.*)": r"\\begin{gathered}\1\\end{gathered}",
}


@dataclass
class Writer:
    """Renders the cells of one author, whose macros and pictures reach nobody else's."""

    beside: Sequence[Picture] = ()
    shown: set[Picture] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    macros: dict[str, str] = field(default_factory=dict)  # patterns and their replacements

    def markdown(self, text: str, attached: Sequence[Picture] = ()) -> Markup:
        """A cell, followed by any of its attachments that it does not refer to."""
        typed: dict[str, str] = {}
        rendered: dict[str, str] = {}

        def lift(match: re.Match[str]) -> str:
            if match["kept"]:
                return match[0]
            typed[mark := f"@@{len(typed)}@@"] = match[0]
            rendered[mark] = self._maths(match) if match.lastgroup else html.escape(match[0])
            return mark

        def restore(text: str, pieces: dict[str, str]) -> str:
            return re.sub(r"@@\d+@@", lambda mark: pieces.get(mark[0], mark[0]), text)

        tokens = MARKDOWN.parse(LIFTED.sub(lift, text))
        for token in (each for block in tokens for each in [block, *(block.children or [])]):
            if token.tag == "code":
                token.content = restore(token.content, typed)
        page = MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
        referred: list[Picture] = []

        def embed(tag: re.Match[str]) -> str:
            source = unquote(html.unescape(restore(tag[1].strip("\"'"), typed)))
            found = self._find(source, attached)
            referred.extend(found)
            return self.picture(found[0]) if found else self._fault(source)

        page = CLEANER.clean(restore(SOURCE.sub(embed, page), rendered))
        return Markup(page) + Markup().join(self.picture(p) for p in attached if p not in referred)

    def picture(self, picture: Picture) -> Markup:
        self.shown.add(picture)
        if not picture.address:
            return self._fault(picture.name, "It is not a notebook or a picture that can be shown")
        return Markup('<img src="{0.address}" alt="{0.name}">').format(picture)

    def _find(self, source: str, attached: Sequence[Picture]) -> list[Picture]:
        """Uploading flattens folders, so a file that is not at its path is known by its name."""
        if source.startswith("data:"):
            return [Picture("a pasted picture", pictures.from_base64(source.partition(",")[2]))]
        if source.startswith("attachment:"):
            return [p for p in attached if unquote(f"attachment:{p.name}") == source]
        if re.match(r"(?i)(https?:)?//", source):
            return []
        path = posixpath.normpath(source.replace("\\", "/"))
        name = posixpath.basename(path).casefold()
        alike = [p for p in self.beside if posixpath.basename(p.name).casefold() == name]
        return alike if len(alike) == 1 else [p for p in alike if p.name == path]

    def _fault(self, name: str, why: str = "It is not among the pictures handed in") -> Markup:
        self.faults.append(f"Not shown: {name[:200]}. {why}.")
        return Markup('<span class="lost">{}</span>').format(self.faults[-1])

    def _maths(self, match: re.Match[str]) -> str:
        """MathML, or the formula as it was typed."""
        kind = str(match.lastgroup)
        for name, count, body in DEFINITION.findall(match[kind]):
            use = re.escape(name) + "(?![a-zA-Z])" + GROUP * int(count or 0)
            self.macros[use] = re.sub(r"#(\d)", r"\\g<\1>", f" {body} ".replace("\\", r"\\"))
        tex = DEFINITION.sub("", match[kind])
        try:
            for pattern, replacement in [*reversed(self.macros.items()), *SPELLINGS.items()]:
                if len(tex := re.sub(pattern, replacement, tex)) > LONGEST:
                    raise LatexError
            return LATEX.convert_with_local_state(tex, displaystyle="display" in kind)
        except (LatexError, re.error):
            return f"<code>{html.escape(match[0])}</code>"
