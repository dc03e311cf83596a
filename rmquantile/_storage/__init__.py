"""The versioned file format of saved results."""

from .archive import Archive, File, load, points_entry, reads, write

__all__ = ["Archive", "File", "load", "points_entry", "reads", "write"]
