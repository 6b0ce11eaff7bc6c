"""Markdown as blocks, so that paper can show it. A web page gets its HTML from markdown-it."""

from markdown_it.tree import SyntaxTreeNode

from hmmteach.views.blocks import (
    LINE_BREAK,
    Content,
    Formula,
    Heading,
    Listing,
    Phrase,
    Section,
    Stack,
    Table,
)
from hmmteach.views.html.maths import markdown_parser


def markdown_blocks(markdown: str) -> Content:
    """Each item of a list becomes a paragraph, a link becomes its text, and images are left out."""
    return _block(SyntaxTreeNode(markdown_parser().parse(markdown)))


def _block(node: SyntaxTreeNode) -> Content:
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "softbreak":
            return " "
        case "hardbreak":
            return LINE_BREAK
        case "math_inline":
            return Formula(node.content.strip())
        case "math_inline_double" | "math_block":
            return Formula(node.content.strip(), display=True)
        case "amsmath":
            return Formula(node.content, display=True)
        case "fence" | "code_block":
            return Listing(node.content)
        case "image":
            return ""
        case "table":
            return _table(node)

    parts = [_block(child) for child in node.children]
    match node.type:
        case "strong":
            return Phrase(*parts, tag="b")
        case "em":
            return Phrase(*parts, tag="i")
        case "inline" | "link":
            return Stack(*parts)
        case "heading":
            return Heading(*parts)
        case _:
            return Section(*parts)


def _table(table: SyntaxTreeNode) -> Table:
    rows = [node for node in table.walk() if node.type == "tr"]
    header, *body = ([_block(cell) for cell in row.children] for row in rows)
    return Table(header, body)
