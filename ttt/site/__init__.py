"""`ttt report`: notebooks as a site. `building` runs them and Sphinx, on what `pages` prepares."""

from ttt.site.building import write_report

__all__ = ["write_report"]
