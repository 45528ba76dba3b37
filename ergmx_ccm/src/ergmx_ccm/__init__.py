"""Congruence class models: any law on a network's properties, and equal chances within a class."""
