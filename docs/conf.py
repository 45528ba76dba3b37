"""Sphinx's settings: python3 run sphinx-build docs build/manual."""

import ergmx

project, release = "ergmx", ergmx.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True
html_theme_options = {"page_width": "1100px"}
