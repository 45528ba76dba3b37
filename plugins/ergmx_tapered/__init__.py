"""Tapered ERGMs (Fellows and Handcock 2017), which hold statistics near chosen centres."""
