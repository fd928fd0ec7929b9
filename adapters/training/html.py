"""Renders a report as one self-contained HTML file."""

import base64
import io

import jinja2
from matplotlib.figure import Figure


def new_figure() -> Figure:
    return Figure(figsize=(7, 3), layout="constrained")


def as_image(figure: Figure) -> str:
    """Return the figure as a base64-encoded SVG."""
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    return base64.b64encode(image.getvalue()).decode()


def render_page(template: str, **values: object) -> str:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    return pages.get_template(template).render(values)
