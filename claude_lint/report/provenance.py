"""Where this copy of claude-lint came from. It is in no package index, so links and recipes must name that place."""

import json
import re
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit


class Provenance(NamedTuple):
    url: str = ""
    """Of a git repository if there is a commit, and otherwise of a folder or an archive. Empty if it is not known."""
    commit: str = ""

    @property
    def local_path(self) -> str:
        if not self.url.startswith("file:"):
            return ""
        from urllib.request import url2pathname

        return url2pathname(urlsplit(self.url).path)

    @property
    def requirement(self) -> str:
        """What pip installs it by."""
        return f"git+{self.url}@{self.commit}" if self.commit else self.url

    def project_on(self, host: str) -> str:
        """Its `owner/name`, if it is a repository on that host."""
        parts = urlsplit(self.url)
        return parts.path.strip("/").removesuffix(".git") if self.commit and parts.hostname == host else ""

    def link_to(self, path: str) -> str:
        """The web page of one of its files, on a host whose addresses are known."""
        if project := self.project_on("github.com"):
            return f"https://github.com/{project}/blob/{self.commit}/{path}"
        if project := self.project_on("gitlab.com"):
            return f"https://gitlab.com/{project}/-/blob/{self.commit}/{path}"
        return ""


def find_provenance() -> Provenance:
    """As the installer recorded it (PEP 610)."""
    installed = next(iter(metadata.distributions(name="claude-lint")), None)
    record = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
    return Provenance(_without_secrets(record.get("url", "")), record.get("vcs_info", {}).get("commit_id", ""))


def _without_secrets(url: str) -> str:
    """It is printed for others to commit, and an address can hold a token."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url).partition("?")[0]
