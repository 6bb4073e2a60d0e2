"""Build HTML in which text is escaped unless it is already markup."""

from __future__ import annotations

from html import escape


class Html(str):
    """Markup that is already safe."""


def tag(name: str, *content: object, **attributes: object) -> Html:
    """``tag("p.note", text)``. Content and attributes are escaped, unless they are `Html`."""
    element, *classes = name.split(".")
    pairs = {"class": " ".join(classes), **attributes}
    listed = "".join(
        f' {key.replace("_", "-")}="{escape(str(v))}"' for key, v in pairs.items() if v != ""
    )
    inner = "".join(part if isinstance(part, Html) else escape(str(part)) for part in content)
    return Html(f"<img{listed}>" if element == "img" else f"<{element}{listed}>{inner}</{element}>")
