"""Fetching files by address, once, into the cache."""

import logging
import re
from pathlib import Path
from urllib.parse import urlsplit

from seqenh.errors import InputError
from seqenh.io.cache import cached
from seqenh.settings.base import is_url

log = logging.getLogger(__name__)

_RETRIES = 3
_SECONDS = 30


def _download(url: str, checksum: str | None, folder: Path, name: str) -> None:
    import pooch
    import requests

    try:
        head = requests.head(url, allow_redirects=True, timeout=_SECONDS)
        size = int(head.headers.get("content-length", 0)) if head.ok else 0
        log.info("Downloading %s (%s)", url, f"{size / 1e6:,.1f} MB" if size else "size unknown")
    except requests.RequestException:
        log.info("Downloading %s", url)
    shelf = pooch.create(
        folder, "", registry={name: checksum}, urls={name: url}, retry_if_failed=_RETRIES
    )
    level = pooch.get_logger().level
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        shelf.fetch(name, downloader=pooch.HTTPDownloader(progressbar=True, timeout=_SECONDS))
    except (requests.RequestException, ValueError) as error:
        cause = "its checksum is wrong" if "hash of downloaded" in str(error) else str(error)[:200]
        raise InputError(
            f"cannot download {url}: {cause}. Try again, or fetch it yourself and give its path "
            "in place of the address."
        ) from error
    finally:
        pooch.get_logger().setLevel(level)
    with (folder / name).open("rb") as handle:
        if re.match(rb"\s*<(!doctype|html)", handle.read(100), re.I):
            raise InputError(f"{url} gave an HTML page, not data. Fetch the file yourself.")


def local(source: Path | str, cache: Path) -> Path:
    """The file itself, or its copy in the cache. An address may end in #md5=... or #sha256=..."""
    if not is_url(source):
        return Path(source)
    url, _, fragment = str(source).partition("#")
    name = re.sub(r"[^\w.-]", "_", Path(urlsplit(url).path).name).strip(".") or "download"
    checksum = fragment.replace("=", ":") or None
    return cached(cache / "downloads", source, lambda to: _download(url, checksum, to, name)) / name
