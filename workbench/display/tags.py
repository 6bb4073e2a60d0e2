"""Build HTML in which text is escaped unless it is already markup."""

from __future__ import annotations

from markupsafe import Markup, escape


def tag(name: str, *content: object, **attributes: object) -> Markup:
    """``tag("p.note", text)``. Content and attributes are escaped, unless they are `Markup`."""
    element, *classes = name.split(".")
    pairs = {"class": " ".join(classes), **attributes}
    listed = Markup().join(
        Markup(' {}="{}"').format(key.replace("_", "-"), value)
        for key, value in pairs.items()
        if value != ""
    )
    form = Markup("<{0}{1}>" if element in ("img", "input") else "<{0}{1}>{2}</{0}>")
    return form.format(element, listed, Markup().join(map(escape, content)))
