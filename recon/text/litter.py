"""Files that desktops and transfers leave lying about, which nobody means as input."""

_NAMES = {"thumbs.db", "desktop.ini", "ehthumbs.db", "__macosx", "icon\r"}


def is_litter(name: str) -> bool:
    """Judges one file's or folder's name, not a path."""
    return name.startswith((".", "~$")) or name.lower() in _NAMES
