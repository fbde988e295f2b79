"""Theorems about the forward pass, proved for every size and depth."""

__all__: list[str] = []
