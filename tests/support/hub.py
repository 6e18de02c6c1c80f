"""A stand-in for the Hugging Face Hub on loopback, with just the routes that the real clients use.

It refuses what the Hub's documentation says that the Hub refuses, and also a commit past the size that it advises.
"""

import base64
import hashlib
import json
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

TOKEN = "hf_stand_in"
# The repository, the action, the revision and a path.
_ROUTE = re.compile(r"(?:/api)?/(?:datasets/|models/)?([^/]+/[\w-]+)(?:\.git)?/?([\w-]*)/?([^/]*)/?(.*)")
LICENCES = {
    "apache-2.0",
    "mit",
    "cc",
    "cc-by-2.5",
    "cc-by-4.0",
    "cc-by-sa-3.0",
    "cc-by-sa-4.0",
    "other",
}  # some of them


def card_errors(card):
    match = re.match(r"\s*---\r?\n(.*?)\r?\n---", card, re.DOTALL)
    metadata = (match and yaml.safe_load(match[1])) or {}
    licences, configs = metadata.get("license", []), metadata.get("configs", [])
    for licence in [licences] if isinstance(licences, str) else licences:
        if licence not in LICENCES:
            yield f'"license" with value "{licence}" must be one of {sorted(LICENCES)}.'
    names = [config.get("config_name") for config in configs]
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        yield 'Each of "configs" needs a "config_name" of its own.'
    for files in (config.get("data_files") for config in configs):
        for entry in files if isinstance(files, list) else ():
            if isinstance(entry, dict) and not re.fullmatch(r"\w+(\.\w+)*", str(entry.get("split", "")), re.ASCII):
                yield f'"split" of {entry} is not valid.'


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})  # each commit's files, oldest first

    @property
    def head(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.commits[hashlib.sha1(repr((self.head, files)).encode()).hexdigest()] = files


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, name, files, *, private=False):
        self.repositories[name] = Repository(private)
        self.repositories[name].commit(files)
        return self.repositories[name]

    def reset(self):
        self.repositories, self.blobs = {}, {}
        self.faults = []  # (part of a path, status[, headers[, body]]), each served once; a status of None lets one by
        self.files_per_commit, self.files_per_folder = 100, 10_000
        self.xet_uploads = 0
        self.before_commit = lambda: None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def route(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        self.body = self.read_body()
        if fault := next((fault for fault in hub.faults if fault[0] in path), None):
            hub.faults.remove(fault)
            if fault[1]:
                return self.fail(*fault[1:])
        if path == "/api/validate-yaml":
            errors = [{"message": error} for error in card_errors(json.loads(self.body)["content"])]
            return self.reply({"errors": errors, "warnings": []}, 400 if errors else 200)
        if path.startswith("/xet/"):
            return self.xet_storage(path)
        if path.startswith("/blobs/"):
            hub.blobs[path.removeprefix("/blobs/")] = self.body
            return self.reply({})
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials in Authorization header"}, 401)
        if path == "/api/repos/create":
            return self.create(json.loads(self.body))
        match = _ROUTE.fullmatch(path)
        if not match or match[1] not in hub.repositories:
            return self.reply({"error": "Repository not found"}, 404, X_Error_Code="RepoNotFound")
        self.name, self.repository = match[1], hub.repositories[match[1]]
        self.sha = match[3] if match[3] in self.repository.commits else self.repository.head
        self.files = self.repository.commits[self.sha]
        if action := getattr(self, "on_" + (match[2] or "revision").replace("-", "_"), None):
            return action(match[4])
        return self.reply({"error": "no such route"}, 404)

    do_GET = do_HEAD = do_POST = do_PUT = route

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def fail(self, status, headers=None, body=None):
        self.reply(body or {"error": "a fault"}, status, **({"Retry_After": 0} if headers is None else headers))

    def xet_storage(self, path):
        """Take uploads in Xet's format, without putting the files together again."""
        if self.command != "POST" or not path.startswith(("/xet/v1/xorbs/", "/xet/v1/shards")):
            return self.reply({}, 404)
        self.server.xet_uploads += "shards" in path
        return self.reply({"was_inserted": True, "result": 1})

    def on_xet_write_token(self, rest):
        self.reply({"casUrl": f"{self.server.url}/xet", "accessToken": TOKEN, "exp": 2**32})

    def create(self, request):
        name = f"{request.get('organization') or 'me'}/{request['name']}"
        exists = name in self.server.repositories
        private = bool(request.get("private")) or request.get("visibility") == "private"
        self.server.repositories.setdefault(name, Repository(private))
        self.reply({"url": f"{self.server.url}/datasets/{name}"}, 409 if exists else 200)

    def on_auth_check(self, rest):
        self.reply({})

    def on_revision(self, rest):
        siblings = [{"rfilename": name} for name in self.files]
        self.reply({"id": self.name, "sha": self.sha, "private": self.repository.private, "siblings": siblings})

    def entries(self):
        folders = {name[: slash.start()] for name in self.files for slash in re.finditer("/", name)}
        yield from ({"type": "directory", "path": name, "oid": "0" * 40} for name in sorted(folders))
        for name, content in self.files.items():
            yield {"type": "file", "path": name, "oid": hashlib.sha1(content).hexdigest(), "size": len(content)}

    def on_tree(self, folder):
        prefix, deep = folder and folder + "/", "recursive=true" in self.path.lower()
        below = [entry for entry in self.entries() if entry["path"].startswith(prefix)]
        if folder and not below:
            return self.reply({"error": "Entry not found"}, 404, X_Error_Code="EntryNotFound")
        return self.reply([entry for entry in below if deep or "/" not in entry["path"].removeprefix(prefix)])

    def on_paths_info(self, rest):
        self.reply([entry for entry in self.entries() if entry["path"] in unquote(self.body.decode())])

    def on_resolve(self, name):
        if name not in self.files:
            return self.reply({"error": "Entry not found"}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=self.sha)
        content = self.files[name]
        headers = {"ETag": f'"{hashlib.sha1(content).hexdigest()}"', "X_Repo_Commit": self.sha}
        if part := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return self.reply(content[int(part[1]) : int(part[2]) + 1], 206, **headers)
        return self.reply(content, **headers)

    def on_preupload(self, rest):
        def entry(path):
            mode, content = "lfs" if path.endswith(".parquet") else "regular", self.files.get(path)
            found = {"path": path, "uploadMode": mode, "shouldIgnore": False}
            if content is not None:  # by which the client leaves out a file that has not changed
                git_blob = b"blob %d\0%b" % (len(content), content)
                found["oid"] = (hashlib.sha256(content) if mode == "lfs" else hashlib.sha1(git_blob)).hexdigest()
            return found

        self.reply({"files": [entry(file["path"]) for file in json.loads(self.body)["files"]]})

    def on_info(self, rest):
        objects = json.loads(self.body)["objects"]
        for item in objects:
            item["actions"] = {"upload": {"href": f"{self.server.url}/blobs/{item['oid']}"}}
        self.reply({"transfer": "basic", "objects": objects})

    def on_commit(self, rest):
        self.server.before_commit()
        files = dict(self.repository.files)
        lines = list(map(json.loads, self.body.splitlines()))
        if len(lines) - 1 > self.server.files_per_commit:
            return self.reply({"error": "Too many files to check in time"}, 400)
        for line in lines:
            key, value = line["key"], line["value"]
            if key == "header" and value.get("parentCommit", self.repository.head) != self.repository.head:
                return self.reply({"error": "A commit has happened since"}, 412, Retry_After=0)
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                if value["oid"] not in self.server.blobs and not self.server.xet_uploads:
                    return self.reply({"error": "An LFS pointer leads to no file"}, 400)
                files[value["path"]] = self.server.blobs.get(value["oid"], b"stored in Xet")
            elif key == "deletedFile" and files.pop(value["path"], None) is None:
                return self.reply({"error": "No such file"}, 404, X_Error_Code="EntryNotFound")
        if max(Counter(name.rpartition("/")[0] for name in files).values(), default=0) > self.server.files_per_folder:
            return self.reply({"error": "Too many files in a folder"}, 400)
        if errors := list(card_errors(files.get("README.md", b"").decode())):
            return self.reply({"error": errors[0]}, 400)
        self.repository.commit(files)
        sha = self.repository.head
        return self.reply({"commitUrl": f"{self.server.url}/datasets/{self.name}/commit/{sha}", "commitOid": sha})
