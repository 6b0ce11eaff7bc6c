"""The frame that every page about a class has."""

import msgspec
from markupsafe import Markup

from hmmteach.views.blocks import Content
from hmmteach.views.homework import sheets
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.html.style import asset, document


def page(title: str, *content: Content) -> str:
    """A whole HTML document, with the title as its heading and the stylesheet of problems."""
    return document(title, tag("<h1>{}</h1>{}", title, joined(content)), sheets.style_tag())


def script(name: str, data: object) -> Markup:
    """A script of this folder, with the data that it reads from the element "hmm-data"."""
    # "</" or "<!" inside the data could end the script element, so JSON's escapes hide them.
    inert = msgspec.json.encode(data).decode().replace("<!", "<\\u0021").replace("</", "<\\/")
    code = asset("homework/boxes.js") + asset(f"classroom/{name}")
    return Markup(
        f'<script id="hmm-data" type="application/json">{inert}</script>'
        f'<script type="module">{code}</script>'
    )
