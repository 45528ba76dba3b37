"""Figures. They need matplotlib, which is imported only when one is drawn."""
