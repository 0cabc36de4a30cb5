import re

from django.core.management import call_command

from tests.reviews.work import ok
from tests.site.routes import served
from tests.site.types import FRONTEND, typescript


def test_the_schema_describes_every_route(api, first):
    paths = ok(api(first).get("/api/v1/schema/"))["paths"]
    described = {
        (method, path.removeprefix("/api/v1/").replace("{id}", "{pk}"))
        for path in paths
        for method in paths[path]
    }
    assert served() - described == {("get", "schema/"), ("get", "docs/")}


def test_the_docs_page_loads_everything_from_this_server(api, first):
    client = api(first)
    addresses = re.findall(r'(?:src|href)="([^"]+)"', client.get("/api/v1/docs/").content.decode())
    assert len(addresses) >= 3
    for address in addresses:
        assert re.match(r"/(static|api)/", address)
        response = client.get(address)
        assert (response.status_code, bool(response.getvalue())) == (200, True), address


def test_the_types_of_the_ui_are_those_of_the_schema():
    assert (FRONTEND / "src/api/schema.d.ts").read_text() == typescript(), "Run: make types"


def test_no_migration_is_missing(db):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)
