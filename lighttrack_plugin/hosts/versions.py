"""The releases of each host that the adapters are written for."""

from importlib.metadata import version

from packaging.specifiers import SpecifierSet

from lighttrack_plugin.extras import require

SUPPORTED = {"ultralytics": ">=8.4.63", "boxmot": ">=25,<26", "trackers": ">=2.6,<3"}


def require_host(host: str, extra: str) -> None:
    """Raise an error that says what to install, unless a supported release of the host is there."""
    found = getattr(require(host, extra), "__version__", None) or version(host)
    if not SpecifierSet(SUPPORTED[host]).contains(found, prereleases=True):
        wanted = host + SUPPORTED[host]
        raise ImportError(f'LightTrack supports {wanted}, but {found} is installed. Run: pip install "{wanted}"')
