"""Stand-ins for BioPortal and AgroPortal, which behave as the portals' source does."""

import email
import email.policy
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

KEY = "test-key-3f9a"
FRAMES = "\n\tat org.semanticweb.owlapi.Loader.load(Loader.java:12)" * 60
LOG = [
    {"severity": "ERROR", "message": f"Parsing failed{FRAMES}\nCaused by: line 7 has no id"},
    {"severity": "ERROR", "message": f"{'java ' * 900}?apikey={KEY} OWLOntologyCreationException"},
    *({"severity": "INFO", "message": f"Step {step}"} for step in range(60)),
]


def furnish(server):
    """`shelf` has the classes of the other ontologies; `outcome` is where parsing ends."""
    server.ontologies, server.submissions, server.mappings, server.shelf = {}, [], [], {}
    server.requests, server.mishaps, server.cache = [], {}, {}
    server.outcome = ["RDF", "RDF_LABELS"]


@contextmanager
def running(kind, monkeypatch):
    """A portal on loopback, which the environment names as the registry."""
    with HTTPServer(("127.0.0.1", 0), kind) as server:
        server.address, server.key = f"http://127.0.0.1:{server.server_port}", KEY
        furnish(server)
        monkeypatch.setenv("ONTOPORTAL_API_KEY", KEY)
        monkeypatch.setenv("KG_REGISTRY", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("kg.release.publishing.ontoportal._FIRST_PAUSE", 0.001)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


class OntoPortal(BaseHTTPRequestHandler):
    """`server.mishaps[method]` lists what goes wrong with the next requests of that method."""

    def answer(self):
        server, address = self.server, urlsplit(self.path)
        self.asked = dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.command, address.path, self.headers["Authorization"]))
        mishap = (server.mishaps.get(self.command) or [None]).pop(0)
        if address.path.startswith("/files/"):
            status, reply = (200 if address.path.endswith("alive.owl") else 404), b""
        elif isinstance(mishap, int):
            status, reply = mishap, b"Sorry"
        elif self.headers["Authorization"] != f"apikey token={KEY}":
            status, reply = 401, {"status": 401, "error": "You must provide a valid API Key."}
        else:
            status, reply = self.through_cache(*map(unquote, address.path.strip("/").split("/")))
        if mishap == "answer lost":
            return
        if status >= 400 and isinstance(reply, str):
            reply = {"errors": [reply], "status": status}
        reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Location", f"{server.address}/files/elsewhere")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_PUT = do_POST = answer

    def through_cache(self, *path):
        """Rack::Cache: a write forgets its own address, but not that address with a query."""
        cache = self.server.cache
        if self.command != "GET":
            cache.pop(self.path, None)
        elif self.path in cache and "no-cache" not in self.headers.get("Cache-Control", ""):
            return 200, cache[self.path]
        status, reply = self.route(self.command, *path)
        if (self.command, status, path[0]) == ("GET", 200, "ontologies"):
            cache[self.path] = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        return status, reply

    def route(self, *request):
        ontologies, submissions = self.server.ontologies, self.server.submissions
        match request:
            case "PUT", "ontologies", acronym:
                fields = json.loads(self.body)
                if any(fields["name"] == held["name"] for held in ontologies.values()):
                    return 409, "The name is already in use"
                if not fields["administeredBy"][0]:
                    return 422, {"errors": [{"administeredBy": {"existence": "cannot be nil"}}]}
                ontologies[acronym] = {"viewingRestriction": "public"} | fields
                return 201, ontologies[acronym]
            case "GET", "ontologies", acronym, "latest_submission" if self.iri_of(acronym):
                return 200, {"submissionId": 1, self.iri_field: self.iri_of(acronym)}
            case "GET", "ontologies", acronym, "classes", address:
                return (200, {"@id": address}) if self.holds(acronym, address) else (404, "None")
            case method, "ontologies", acronym, *_ if acronym not in ontologies:
                return 404 if method == "GET" else 422, "You must provide a valid `acronym`"
            case "GET", "ontologies", acronym:
                return 200, self.displayed(ontologies[acronym], "acronym,name")
            case "GET", "ontologies", _, "submissions":
                return 200, [self.displayed(s, "submissionId,version") for s in submissions[::-1]]
            case "POST", "ontologies", _, "submissions":
                return self.submit()
            case "GET", "ontologies", _, "submissions", number:
                submission = submissions[int(number) - 1]
                shown = self.displayed(submission, "submissionId,version")
                # Each look finds parsing one step further.
                done = len(submission["submissionStatus"])
                submission["submissionStatus"] = ["UPLOADED", *self.server.outcome[:done]]
                return 200, shown
            case "GET", "ontologies", _, "submissions", number, "download":
                file = submissions[int(number) - 1]["file"]
                return (200, file) if file else (500, "Cannot read submission upload file: /a")
            case "GET", "ontologies", _, "admin", "log":
                return 200, LOG
            case "GET", "mappings":
                return self.list_mappings(set(self.asked["ontologies"].split(",")))
            case "POST", "mappings":
                return self.add_mapping(json.loads(self.body))
        return 404, "Not found"

    def iri_of(self, acronym):
        if acronym in self.server.ontologies and self.server.submissions:
            return self.server.submissions[-1].get(self.iri_field)
        return f"https://example.org/{acronym}" if acronym in self.server.shelf else None

    def holds(self, acronym, address):
        return acronym in self.server.ontologies or address in self.server.shelf.get(acronym, ())

    def list_mappings(self, pair):
        """A mapping is seen in its own submission, and in later ones once they have labels."""
        if not pair <= {*self.server.ontologies, *self.server.shelf}:
            return 400, "/mappings/ endpoint only supports filtering on two ontologies"
        *earlier, latest = self.server.submissions
        is_visible = not earlier or "RDF_LABELS" in latest["submissionStatus"]
        held = [m for m in self.server.mappings if is_visible and {*m["classes"].values()} == pair]
        page = int(self.asked["page"])
        listed = [
            {"classes": [{"@id": address} for address in m["classes"]], "process": m}
            for m in held[page - 1 : page]
        ]
        return 200, {"page": page, "pageCount": len(held), "collection": listed}

    def displayed(self, record, default):
        return {n: record[n] for n in self.asked.get("display", default).split(",") if n in record}

    def submit(self):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        fields = {"contact": [], "submissionStatus": ["UPLOADED"]}
        for part in email.message_from_bytes(
            head + self.body, policy=email.policy.HTTP
        ).iter_parts():
            name = part.get_param("name", header="content-disposition")
            content = part.get_payload(decode=True)
            if part.get_filename():
                fields.setdefault("file", content)
            elif name == "contact[][name]":
                fields["contact"].append({"name": content.decode()})
            elif name == "contact[][email]":
                fields["contact"][-1]["email"] = content.decode()
            else:
                fields[name] = content.decode()
        if fields.get("hasOntologyLanguage") not in ("OWL", "OBO", "SKOS"):
            return 422, "You must specify the ontology format"
        is_dated = re.fullmatch(r"\d{4}-\d\d-\d\d", fields.get("released", ""))
        if not (is_dated and all(map(fields.get, self.required))):
            return 400, f"{', '.join(self.required)} are required"
        fields["submissionId"] = len(self.server.submissions) + 1
        self.server.submissions.append(fields)
        return 201, {"submissionId": fields["submissionId"]}

    def log_message(self, *arguments):
        pass


class BioPortal(OntoPortal):
    required, iri_field = ("released", "contact", "file"), "uri"

    def add_mapping(self, fields):
        if not isinstance(fields["classes"], dict):
            return 500, b"Internal Server Error"
        for address, acronym in fields["classes"].items():
            if acronym not in self.server.ontologies | self.server.shelf:
                return 400, f"Ontology with ID `{acronym}` not found"
            if not self.holds(acronym, address):
                return 500, b"Internal Server Error"
        self.server.mappings.append(fields)
        return 201, fields


class AgroPortal(OntoPortal):
    required, iri_field = ("released", "contact", "file", "description", "URI"), "URI"

    def add_mapping(self, fields):
        if not isinstance(fields["classes"], list):
            return 400, "undefined method `last' for Hash"
        if not fields.get("name"):
            return 400, "Loading mapping has failed. name: existence"
        acronyms = {self.iri_of(a): a for a in self.server.ontologies | self.server.shelf}
        sources = [acronyms.get(fields.get(f"{end}_source_id")) for end in ("subject", "object")]
        classes = {
            address: acronym if acronym and self.holds(acronym, address) else "external"
            for address, acronym in zip(fields["classes"], sources, strict=True)
        }
        self.server.mappings.append(fields | {"classes": classes, "relation": [fields["relation"]]})
        return 201, fields
